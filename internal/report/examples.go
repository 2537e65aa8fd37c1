package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/schemas"
)

const (
	mostExamples = 3
	longestText  = 240
)

// Examples prints the most heavily changed of some rows, taking the labels in turn.
func (p Printer) Examples(rows []schemas.Rubbish) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r schemas.Rubbish) bool { return len(r.Edits) == 0 })
	slices.SortStableFunc(rows, func(a, b schemas.Rubbish) int { return cmp.Compare(interest(b), interest(a)) })
	if len(rows) > 0 {
		p.Heading("Examples")
	}
	shown := map[string]int{}
	for n := 0; n < mostExamples && len(rows) > 0; n++ {
		r := slices.MinFunc(rows, func(a, b schemas.Rubbish) int { return shown[*a.OriginalPredicted] - shown[*b.OriginalPredicted] })
		rows = slices.DeleteFunc(rows, func(other schemas.Rubbish) bool { return *other.Text == *r.Text })
		if shown[*r.OriginalPredicted]++; n > 0 {
			fmt.Fprintln(p.Out)
		}
		p.example(r)
	}
}

// interest favours confident rubbish, mostly changed, that is a sentence yet short enough to read.
func interest(r schemas.Rubbish) float64 {
	changed := float64(*r.Modified) / float64(*r.WordCount+3)
	return changed * *r.Confidence * min(1, 120/float64(len(*r.Text)))
}

func (p Printer) example(r schemas.Rubbish) {
	label := text.Snip(Clean(*r.OriginalPredicted), 24, "…")
	lead := func(confidence float64) string { return fmt.Sprintf("  %s %7s  ", label, percent(confidence)) }
	if r.Context != nil {
		p.wrapped(text.AlignRight.Apply("after  ", text.StringWidthWithoutEscSequences(lead(1))), shorten(Clean(*r.Context)))
	}
	p.wrapped(lead(*r.OriginalConfidence), shorten(Clean(*r.Text)))
	p.wrapped(lead(*r.Confidence), shorten(p.edited(*r.Text, r.Edits)))
}

// edited applies edits to a text and highlights them.
func (p Printer) edited(original string, edits []schemas.Edit) string {
	var b strings.Builder
	var done int64
	for _, e := range edits {
		b.WriteString(Clean(original[done:e.StartByte]) + p.paint(Clean(e.Replacement), text.FgYellow))
		done = e.EndByte
	}
	return b.String() + Clean(original[done:])
}

func shorten(s string) string { return text.Snip(strings.TrimSpace(s), longestText, "…") }

// Faults prints the first few reasons why rows could not be used.
func (p Printer) Faults(rows []schemas.Example) {
	var reasons []string
	for _, r := range rows {
		if r.Status == schemas.StatusError && len(reasons) < mostExamples && !slices.Contains(reasons, *r.Reason) {
			reasons = append(reasons, *r.Reason)
			p.Note("Error in row %d: %s.", r.RowIndex, *r.Reason)
		}
	}
}
