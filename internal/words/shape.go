package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// IsUnspaced reports whether a word starts in a script that puts no spaces between words.
func IsUnspaced(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
}

// IsPlain reports whether a word has no digit, and is more than one letter of an alphabet.
func IsPlain(word string) bool {
	letters := 0
	for _, r := range word {
		switch {
		case unicode.IsDigit(r):
			return false
		case r >= utf8.RuneSelf && unicode.Is(unicode.Hangul, r): // a whole syllable
			letters += 2
		case unicode.IsLetter(r):
			letters++
		}
	}
	return letters > 1 || IsUnspaced(word)
}

// Bare is Fold without accents, which an uncased model's vocabulary lacks.
func Bare(word string) string {
	return strings.Map(func(r rune) rune {
		if r >= '\u0300' && r <= '\u036f' {
			return -1
		}
		return r
	}, norm.NFD.String(Fold(word)))
}

// Cut gives at most the first n bytes of a text, and no part of a character.
func Cut(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}
