package terminal

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/internal/catalog"
)

// Listings prints those of a run that have rows, each with its examples after it.
func (p Printer) Listings(facts *catalog.Facts) {
	for _, l := range facts.Listings() {
		p.listing(l)
	}
}

func (p Printer) listing(l catalog.Listing) {
	p.Heading(Clean(l.Title))
	rows := []table.Row{p.listedRow(l, l.Columns)}
	for _, row := range l.Rows {
		rows = append(rows, p.listedRow(l, row.Cells))
	}
	p.table(l.Names, rows)
	if l.Note != "" {
		p.Note("%s", l.Note)
	}
	for _, row := range l.Rows {
		p.examplesOf(row)
	}
}

func (p Printer) listedRow(l catalog.Listing, cells []string) (row table.Row) {
	const leastName, eachFigure = 20, 9
	widest := max(leastName, p.Width-eachFigure*(len(cells)-l.Names)-leastName*(l.Names-1))
	for _, cell := range cells {
		row = append(row, text.Snip(Clean(cell), widest, "…"))
	}
	return row
}

func (p Printer) examplesOf(row catalog.Listed) {
	if len(row.Examples) == 0 {
		return
	}
	fmt.Fprintln(p.Out)
	p.Note("%.200s:", row.Caption)
	for _, c := range row.Examples {
		p.Lines(CaseLines(c))
	}
	if row.More > 0 {
		p.Indented("and " + humanize.Comma(row.More) + " more")
	}
}
