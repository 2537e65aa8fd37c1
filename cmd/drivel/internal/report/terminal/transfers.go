package terminal

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/drivel-go/drivel/schemas"
)

func (p Printer) sweepTransfers(cells []Cell) {
	cells = slices.DeleteFunc(slices.Clone(cells), func(c Cell) bool { return c.Command != "transfer" })
	for len(cells) > 0 {
		first := cells[0]
		alike := func(c Cell) bool {
			return c.Tags["dataset"] == first.Tags["dataset"] && c.Tags["method"] == first.Tags["method"]
		}
		rows := []table.Row{{"Made for"}}
		for _, c := range cells {
			if !alike(c) {
				continue
			}
			row := table.Row{c.place()[1]}
			for _, m := range c.Summary {
				if m.Metric == "transfer_rate" && m.Label == nil {
					if row = append(row, spread(m)); len(rows) == 1 {
						rows[0] = append(rows[0], Clean(*m.Model))
					}
				}
			}
			rows = append(rows, row)
		}
		p.Heading(Clean(fmt.Sprintf("Transfer rate %% on %s, by %s", first.Tags["dataset"], first.Tags["method"])))
		p.table(1, rows)
		cells = slices.DeleteFunc(cells, alike)
	}
}

// Transfers prints each model's transfer rate, overall and by label.
func (p Printer) Transfers(metrics []schemas.Metric) {
	rows := []table.Row{{"Model", "Label", "Texts", "Keep their label", "95% interval"}}
	rates := slices.DeleteFunc(slices.Clone(metrics), func(m schemas.Metric) bool { return m.Metric != "transfer_rate" })
	labelled := func(m schemas.Metric) bool { return m.Label != nil }
	if len(rates) > (mostLabels+1)*len(slices.DeleteFunc(slices.Clone(rates), labelled)) {
		rates = slices.DeleteFunc(rates, labelled)
		defer p.Note("The summary table has each label.")
	}
	for _, m := range rates {
		row := table.Row{Clean(*m.Model), Clean(cmp.Or(value(m.Label), "all")), humanize.Comma(m.N), Figure(m.Metric, m.Value), Interval(m)}
		if m.Label != nil {
			row[0] = ""
		}
		rows = append(rows, row)
	}
	p.table(2, rows)
}
