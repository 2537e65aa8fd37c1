package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/internal/catalog"
)

// Shortcuts prints the first flags, each with an example, and then the most suspect of the other finalists.
func (p Printer) Shortcuts(shortcuts []catalog.Finalist) {
	const mostFlags, mostOthers = 10, 5
	flags := slices.DeleteFunc(slices.Clone(shortcuts), func(s catalog.Finalist) bool { return !s.Flagged })
	others := slices.DeleteFunc(slices.Clone(shortcuts), func(s catalog.Finalist) bool { return s.Flagged || s.VariantOf != nil || s.Flips == 0 })
	if len(flags) == 0 {
		p.Heading("No word was flagged")
		p.Note("That does not prove the model clean.")
	} else {
		p.Heading("Words that may be shortcuts")
		for _, s := range flags[:min(len(flags), mostFlags)] {
			p.flag(s)
		}
		if len(flags) > mostFlags {
			p.Note("The shortcuts table has %s.", english.Plural(len(flags)-mostFlags, "more flag", ""))
		}
		p.Note("%s Ranges are 95%% intervals, widened for the number of finalists.", catalog.FlagsAreLeads)
	}
	if len(others) > 0 {
		p.Heading("The most suspect words that were not flagged")
		p.unflagged(others[:min(len(others), mostOthers)])
	}
}

func (p Printer) flag(s catalog.Finalist) {
	fmt.Fprintf(p.Out, "  %s → %s  %s in %d rows\n", p.paint(Clean(s.Word), text.Bold), Clean(s.Label), s.Turns.String(), s.RowsTried)
	p.Indented(s.Reason + " " + s.Whereabouts())
	for _, example := range s.Examples[:min(1, len(s.Examples))] {
		p.Lines(CaseLines(example))
	}
	fmt.Fprintln(p.Out)
}

func (p Printer) unflagged(shortcuts []catalog.Finalist) {
	rows := []table.Row{{"Word", "Towards", "Rows turned", "Meaning", "In rows"}}
	for _, s := range shortcuts {
		meaning := "unknown"
		if s.Meaning != nil {
			meaning = strings.Replace(fmt.Sprintf("%.1f", *s.Meaning), "-0.0", "0.0", 1)
		}
		rows = append(rows, table.Row{text.Snip(Clean(s.Word), 24, "…"), text.Snip(Clean(s.Label), 20, "…"), s.Turns.String(), meaning, humanize.Comma(s.Occurrences)})
	}
	p.table(2, rows)
	p.Note("Meaning is a z-score: above 2, the embedder finds that the word points to the label. It misses many that do.")
}
