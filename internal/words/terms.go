package words

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Terms finds listed words and phrases, such as names, in any case.
type Terms map[string][]term

type term struct {
	name string
	lead int // bytes before its first word
}

// Add lists a term, and reports whether it holds a word by which to find it.
func (t Terms) Add(text string) bool {
	name := TermName(text)
	first := Split(name)
	if len(first) == 0 {
		return false
	}
	key := stem(first[0].Text)
	t[key] = append(t[key], term{name, first[0].Start})
	return true
}

// TermName is the form in which a term is reported.
func TermName(text string) string { return strings.Join(strings.Fields(Fold(text)), " ") }

func stem(folded string) string { return strings.TrimSuffix(folded, "'s") }

// Find reports each place where a term stands as whole words, or as a possessive.
func (t Terms) Find(text string, found func(name string, start, end int)) {
	all := Split(text)
	for i, w := range all {
		for _, term := range t[stem(Fold(w.Text))] {
			start := w.Start - term.lead
			if start < 0 {
				continue
			}
			if n := matchLength(text[start:], term.name); n > 0 && endsWord(text, all[i:], start+n) {
				found(term.name, start, start+n)
			}
		}
	}
}

// matchLength is how many bytes at the start of text spell name, or 0.
func matchLength(text, name string) int {
	rest := text
	for name != "" {
		// One character at a time, with its marks, which the text may or may not have composed.
		want, size := norm.NFC.NextBoundaryInString(name, true), norm.NFC.NextBoundaryInString(rest, true)
		switch spaced := strings.TrimLeftFunc(rest, unicode.IsSpace); {
		case name[0] == ' ' && spaced != rest:
			rest = spaced
		case size > 0 && Fold(rest[:size]) == name[:want]:
			rest = rest[size:]
		default:
			return 0
		}
		name = name[want:]
	}
	return len(text) - len(rest)
}

func endsWord(text string, following []Word, end int) bool {
	for _, w := range following {
		if w.End > end {
			return w.Start >= end || Fold(text[end:w.End]) == "'s"
		}
	}
	return true
}
