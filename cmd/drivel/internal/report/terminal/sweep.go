package terminal

import (
	"maps"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// placeOf is a cell's dataset, and its model with its other tags but the method.
func placeOf(cell *review.Run) table.Row {
	model := []string{cell.Tags["model"]}
	for _, key := range slices.Sorted(maps.Keys(cell.Tags)) {
		if !slices.Contains([]string{"dataset", "model", "method", "command"}, key) {
			model = append(model, key+"="+cell.Tags[key])
		}
	}
	return table.Row{Clean(cell.Tags["dataset"]), Clean(strings.Join(model, " "))}
}

// sweepPrinters are for the kinds that have something better than sweepTable.
var sweepPrinters = map[*catalog.Kind]func(Printer, []*review.Run){}

// Sweep prints a table for each kind of job that the cells ran.
func (p Printer) Sweep(cells []*review.Run) {
	for _, kind := range catalog.All() {
		own := review.OfKind(cells, kind)
		show := sweepPrinters[kind]
		if show == nil {
			show = Printer.sweepTable
		}
		if len(own) > 0 {
			show(p, own)
		}
	}
}

// startSweepTable prints a kind's heading, and gives the columns of its table with their titles.
func (p Printer) startSweepTable(cells []*review.Run) (columns []catalog.Column, titles table.Row) {
	kind := cells[0].Kind
	p.Heading("drivel " + kind.Name + ", with 95% intervals")
	columns = review.Figured(cells, kind.SweepColumns)
	// Nearly every model answers all rows.
	columns = slices.DeleteFunc(columns, func(c catalog.Column) bool {
		return c.Metric == "coverage" && !slices.ContainsFunc(cells, func(r *review.Run) bool { return slices.Contains(r.Labels, schemas.Abstained) })
	})
	for _, c := range columns {
		if kind.Metric(c.Metric).Estimator.IsPercentage() {
			c.Title += " %"
		}
		titles = append(titles, c.Title)
	}
	return columns, titles
}

func figuresOf(cell *review.Run, columns []catalog.Column) (row table.Row) {
	for _, c := range columns {
		row = append(row, spread(cell.Figure(c.Metric)))
	}
	return row
}

func (p Printer) sweepTable(cells []*review.Run) {
	columns, titles := p.startSweepTable(cells)
	rows := []table.Row{append(table.Row{"Dataset", "Model"}, titles...)}
	for _, cell := range cells {
		rows = append(rows, append(placeOf(cell), figuresOf(cell, columns)...))
	}
	p.table(2, rows)
}

// Verdicts prints that of each cell which is an audit.
func (p Printer) Verdicts(cells []*review.Run) {
	rows := []table.Row{{"Dataset", "Model", "Verdict"}}
	for _, set := range review.Sets(cells) {
		if audit := set[0].Audit; audit != nil {
			rows = append(rows, append(placeOf(set[0]), text.WrapSoft(Clean(audit.Verdict.Headline), p.Width/2)))
		}
	}
	if len(rows) > 1 {
		p.Heading("drivel audit")
		p.table(3, rows)
	}
}
