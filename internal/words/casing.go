package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// A Casing changes case by the rules of one language. Turkish has two kinds of i, and Greek capitals drop their accents.
// The zero value has the rules that other languages share.
type Casing struct{ tag language.Tag }

// CasingOf a text goes by its own words. A Turkish text may have no letter to show that, so the rows that it lies among count too.
func CasingOf(text string, amongTurkish bool) Casing {
	if amongTurkish || hasTurkishLetter(text) {
		var own Census
		own.Add(text)
		// English may name a Turkish person or place.
		isEnglish := own.StopWords > 1 && 4*own.StopWords >= own.Words && own.StopWords > own.Turkish
		if !isEnglish {
			return Casing{language.Turkish}
		}
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r >= 'ά' && r <= 'ώ' }) {
		return Casing{language.Greek}
	}
	return Casing{}
}

// Upper is all in capitals.
func (c Casing) Upper(text string) string { return cases.Upper(c.tag).String(text) }

// Lower has no capitals.
func (c Casing) Lower(text string) string { return cases.Lower(c.tag).String(text) }

// Title starts each word with a capital, and leaves the rest.
func (c Casing) Title(text string) string { return cases.Title(c.tag, cases.NoLower).String(text) }

// Recase gives word the capitalisation of model: lower case, a first capital, or all capitals.
func (c Casing) Recase(word, model string) string {
	first, size := utf8.DecodeRuneInString(model)
	switch rest := model[size:]; {
	case !unicode.IsUpper(first) && !unicode.IsTitle(first):
		return c.Lower(word)
	case strings.ContainsFunc(rest, unicode.IsUpper) && !strings.ContainsFunc(rest, unicode.IsLower):
		return c.Upper(word)
	}
	_, size = utf8.DecodeRuneInString(word)
	return c.Title(word[:size]) + word[size:]
}
