package endpoint

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
)

// A labelSet finds labels in what a chat model writes. It holds them in their loose form.
type labelSet []string

func labelSetOf(names []string) (s labelSet) {
	for _, name := range names {
		s = append(s, Loose(name))
	}
	return s
}

// Loose is the form in which a label is looked for, so two labels must differ in it.
func Loose(label string) string { return strings.TrimRight(loose(label), " ") }

var (
	// dash is one that is set apart, and so joins no words.
	dash    = regexp.MustCompile(`[ \t]+-+\s`)
	joiners = regexp.MustCompile(`[ \t_-]+`)
	// sign is the minus of a number.
	sign = regexp.MustCompile(`^-(\d)`)
)

// loose is an answer without its case or the markup before it, and with a space for each hyphen or underscore. It may stop inside a character.
func loose(answer string) string {
	whole := strings.ToValidUTF8(answer, "")
	part, endsInPart := strings.CutPrefix(answer, whole)
	if !endsInPart {
		whole, part = answer, ""
	}
	whole = sign.ReplaceAllString(strings.TrimLeftFunc(whole, isMarkup), "−$1")
	whole = dash.ReplaceAllString(strings.TrimLeft(whole, "- "), "—")
	return joiners.ReplaceAllString(cases.Fold().String(whole), " ") + part
}

func isMarkup(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("*_`#>", r) || unicode.In(r, unicode.Quotation_Mark, unicode.Ps)
}

// endsLabel reports whether what follows a label sets it apart: the end, a line break or punctuation, and not another word or a decimal place.
func endsLabel(rest string) bool {
	rest = strings.TrimLeft(rest, " ")
	first, size := utf8.DecodeRuneInString(rest)
	second, _ := utf8.DecodeRuneInString(rest[size:])
	switch {
	case rest == "":
		return true
	case first == '.' && unicode.IsDigit(second), strings.ContainsRune("'’", first) && unicode.IsLetter(second):
		return false
	}
	return strings.ContainsRune("\r\n*`<—–…", first) || unicode.In(first, unicode.Terminal_Punctuation, unicode.Quotation_Mark, unicode.Ps, unicode.Pe)
}

// leading gives the longest label that a loose answer starts with and sets apart, or -1, and what follows it.
func (s labelSet) leading(answer string) (label int, rest string) {
	label = -1
	for i, name := range s {
		after, starts := strings.CutPrefix(answer, name)
		if starts && endsLabel(after) && (label < 0 || len(name) > len(s[label])) {
			label, rest = i, after
		}
	}
	return label, rest
}

// spelled gives the label that an answer is, or -1. An explanation may follow it, but not another label.
func (s labelSet) spelled(answer string) int {
	label, rest := s.leading(loose(answer))
	rest = strings.TrimLeftFunc(rest, func(r rune) bool { return unicode.IsPunct(r) || unicode.IsSpace(r) })
	if next, _ := s.leading(rest); rest != "" && next >= 0 && next != label {
		return -1
	}
	return label
}

// open lists the labels that the start of an answer is, or could still become.
func (s labelSet) open(start string) (labels []int) {
	start = loose(start)
	for i, name := range s {
		if strings.HasPrefix(name+" ", start) {
			labels = append(labels, i)
		}
	}
	return labels
}

// only gives the one label that the start of an answer could be, or -1.
func (s labelSet) only(start string) int {
	switch open := s.open(start); len(open) {
	case 0:
		return s.spelled(start)
	case 1:
		return open[0]
	}
	return -1
}
