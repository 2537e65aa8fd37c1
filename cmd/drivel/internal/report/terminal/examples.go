package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/schemas"
)

const mostExamples = 3

// Examples prints the most heavily changed of some rows, taking the labels in turn.
func (p Printer) Examples(rows []schemas.Rubbish) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r schemas.Rubbish) bool { return len(r.Edits) == 0 })
	slices.SortStableFunc(rows, func(a, b schemas.Rubbish) int {
		return cmp.Compare(catalog.RubbishInterest(&b), catalog.RubbishInterest(&a))
	})
	if len(rows) > 0 {
		p.Heading("Examples")
	}
	shown := map[string]int{}
	for n := 0; n < mostExamples && len(rows) > 0; n++ {
		r := slices.MinFunc(rows, func(a, b schemas.Rubbish) int { return shown[*a.OriginalPredicted] - shown[*b.OriginalPredicted] })
		rows = slices.DeleteFunc(rows, func(other schemas.Rubbish) bool { return *other.Text == *r.Text })
		shown[*r.OriginalPredicted]++
		if n > 0 {
			fmt.Fprintln(p.Out)
		}
		p.Lines(EditLines(catalog.RubbishCase(&r), r.Edits))
	}
}

// Lines prints a text before and after, with the edits of the last line highlighted.
func (p Printer) Lines(lines []Line) {
	width := len("after")
	for _, l := range lines {
		width = max(width, text.StringWidthWithoutEscSequences(text.Snip(Clean(l.Label), 24, "…")))
	}
	for i, l := range lines {
		var b strings.Builder
		for _, s := range l.Spans {
			if s.Edited && i == len(lines)-1 {
				b.WriteString(p.paint(Clean(s.Text), text.FgYellow))
			} else {
				b.WriteString(Clean(s.Text))
			}
		}
		if len(lines) == 1 && l.Label == "" {
			p.Indented(b.String())
			continue
		}
		label := text.Snip(Clean(l.Label), 24, "…")
		confidence := percent(l.Confidence)
		if l.Score != nil {
			confidence = Score(*l.Score)
		}
		if l.Label == "" {
			confidence = "after"
		}
		p.wrapped(fmt.Sprintf("   %s %7s  ", text.Pad(label, width, ' '), confidence), b.String())
	}
}

// Faults prints the first few reasons why rows could not be used.
func (p Printer) Faults(rows []catalog.Subject) {
	var reasons []string
	for _, r := range rows {
		if r.Status == schemas.StatusError && len(reasons) < mostExamples && !slices.Contains(reasons, *r.Reason) {
			reasons = append(reasons, *r.Reason)
			p.Note("Error in row %d: %s.", r.RowIndex, *r.Reason)
		}
	}
}
