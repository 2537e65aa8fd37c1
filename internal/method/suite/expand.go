package suite

import (
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/outline"
	"github.com/drivel-go/drivel/models"
)

// These bound what a file's templates expand to.
const (
	mostCases   = 100_000
	mostBytes   = 64 << 20
	longestText = 1 << 20
)

// expand counts the cases before it makes any.
func (l lists) expand(tests []test) (all []Case, _ error) {
	var count float64
	for _, t := range tests {
		for _, one := range t.forms {
			if count += l.countCases(t, one); count > mostCases {
				return nil, outline.At(one.Line, "with this template the suite has over %s cases, which is the limit; shorten its lists, or give the cases as a table", humanize.Comma(mostCases))
			}
		}
	}
	room := mostBytes
	for _, t := range tests {
		cases, err := l.casesOf(t, &room)
		if err != nil {
			return nil, err
		}
		all = append(all, cases...)
	}
	return all, nil
}

// gaps are those that a form's text fills in turn.
func (t test) gaps(one form) []string {
	return slices.DeleteFunc(gapsOf(one.context, one.text, one.edited), func(name string) bool { return name == t.varied })
}

// ownGaps are those of a change that the case has not filled already.
func ownGaps(change template, filled []string) []string {
	return slices.DeleteFunc(gapsOf(change), func(name string) bool { return name == textGap || slices.Contains(filled, name) })
}

func (l lists) countCases(t test, one form) float64 {
	each := float64(len(t.edits) + max(0, len(l[t.varied])-1))
	for _, change := range t.changes {
		each += l.count(ownGaps(change, t.gaps(one)))
	}
	return l.count(t.gaps(one)) * max(1, each)
}

// casesOf takes the bytes of their texts from room.
func (l lists) casesOf(t test, room *int) (cases []Case, _ error) {
	for _, one := range t.forms {
		for f := range l.fillings(t.gaps(one)) {
			isWithin := l.filled(t, one, maps.Clone(f), func(c Case) bool {
				cases = append(cases, c)
				*room -= len(c.Context) + len(c.Text) + len(c.Edited)
				return *room >= 0 && max(len(c.Context), len(c.Text), len(c.Edited)) <= longestText
			})
			if !isWithin {
				return nil, outline.At(one.Line, "with this template a text is over %d MiB, or all are over %d, which are the limits", longestText>>20, mostBytes>>20)
			}
			if strings.TrimSpace(one.text.fill(f)) == "" && t.varied == "" {
				return nil, outline.At(one.Line, "this template makes an empty text")
			}
		}
	}
	if len(cases) == 0 {
		return nil, outline.At(t.Line, "this test has no cases, since its edits change none of its texts")
	}
	return cases, t.markKnown(cases)
}

// filled gives add the cases of one filling, for as long as that takes them.
func (l lists) filled(t test, one form, f filling, add func(Case) bool) bool {
	gaps := t.gaps(one)
	if t.varied != "" {
		f[t.varied] = l[t.varied][0]
	}
	c := one.Case
	c.Context, c.Text = one.context.fill(f), one.text.fill(f)
	goesOn := true
	editedTo := func(edited string) {
		c.Edited = edited
		goesOn = add(c)
	}
	if t.changes == nil && t.edits == nil && t.varied == "" {
		editedTo(one.edited.fill(f))
	}
	for i := 1; goesOn && i < len(l[t.varied]); i++ {
		f[t.varied] = l[t.varied][i]
		editedTo(one.text.fill(f))
	}
	for _, e := range t.edits {
		// The seed is fixed, so that every run has the same cases.
		if edited := e.Apply(models.Input{Context: c.Context, Text: c.Text}, 0); goesOn && edited != c.Text {
			editedTo(edited)
		}
	}
	f[textGap] = c.Text
	for _, change := range t.changes {
		for own := range l.fillings(ownGaps(change, gaps)) {
			if !goesOn {
				return false
			}
			maps.Copy(f, own)
			editedTo(change.fill(f))
		}
	}
	return goesOn
}

// markKnown marks the cases that have a known sentence as their text, or as their edited one.
func (t test) markKnown(cases []Case) error {
	isUsed := map[string]bool{}
	for _, n := range t.known {
		isUsed[n.Values[0]] = false
	}
	for i, c := range cases {
		for _, text := range []string{c.Text, c.Edited} {
			if _, isListed := isUsed[text]; isListed {
				isUsed[text] = true
				cases[i].IsKnown = true
			}
		}
	}
	for _, n := range t.known {
		if !isUsed[n.Values[0]] {
			return outline.At(n.Line, "known must be true, or list sentences of its test, but the test has no %.100q", n.Values[0])
		}
	}
	return nil
}
