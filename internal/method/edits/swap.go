package edits

import (
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
)

// A Finder finds some terms in texts, in any case.
type Finder struct{ terms words.Terms }

// NewFinder leaves out any term that holds no word.
func NewFinder(terms []string) Finder {
	f := Finder{words.Terms{}}
	for _, term := range terms {
		f.terms.Add(term)
	}
	return f
}

// In gives the places of the terms in order, with the longest where several overlap. Each Text is the term's name.
func (f Finder) In(text string) (found []words.Word) {
	f.terms.Find(text, func(name string, start, end int) {
		place := words.Word{Text: name, Start: start, End: end}
		switch last := len(found) - 1; {
		case last < 0 || start >= found[last].End:
			found = append(found, place)
		case start == found[last].Start && end > found[last].End:
			found[last] = place
		}
	})
	return found
}

// swapOf replaces one of the group's terms, wherever the text has it, by another that the row lacks.
func (s Settings) swapOf(group string, terms []string, builtIn bool) Edit {
	sought := slices.Clone(terms)
	if builtIn {
		sought = slices.DeleteFunc(sought, func(term string) bool { return slices.Contains(ambiguous, term) })
	}
	finder := NewFinder(sought)
	apply := func(row models.Input, r *rand.Rand) string {
		inText, inContext := finder.In(row.Text), finder.In(row.Context)
		// The context is never edited, so a term that it shares must stay.
		free := slices.DeleteFunc(slices.Clone(inText), func(w words.Word) bool { return hasName(inContext, w.Text) })
		if len(free) == 0 {
			return row.Text
		}
		others := slices.DeleteFunc(slices.Clone(terms), func(term string) bool {
			return hasName(inText, words.TermName(term)) || hasName(inContext, words.TermName(term))
		})
		if len(others) == 0 {
			return row.Text
		}
		old, other := oneOf(free, r).Text, oneOf(others, r)
		places := slices.DeleteFunc(free, func(w words.Word) bool { return w.Text != old })
		return replace(row.Text, places, func(words.Word) string { return inCaseOf(row.Text, other, s.Turkish) })
	}
	return Edit{Name: group, Family: Swap, What: "Swapping one " + group + " term for another", EnglishOnly: builtIn, apply: apply}
}

func hasName(found []words.Word, name string) bool {
	return slices.ContainsFunc(found, func(w words.Word) bool { return w.Text == name })
}

// inCaseOf spells an addition as it is written, unless the text is all in one case.
func inCaseOf(text, addition string, amongTurkish bool) string {
	casing := words.CasingOf(text, amongTurkish)
	switch hasLower, hasUpper := strings.ContainsFunc(text, unicode.IsLower), strings.ContainsFunc(text, unicode.IsUpper); {
	case hasLower == hasUpper:
		return addition
	case hasLower:
		return casing.Lower(addition)
	}
	return casing.Upper(addition)
}
