package terminal

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// sweepTransfers prints a matrix for each dataset and method.
func (p Printer) sweepTransfers(cells []*review.Run) {
	for len(cells) > 0 {
		first := cells[0]
		alike := func(c *review.Run) bool {
			return c.Tags["dataset"] == first.Tags["dataset"] && c.Tags["method"] == first.Tags["method"]
		}
		header := table.Row{"Made for"}
		for _, m := range first.Overall("transfer_rate") {
			header = append(header, Clean(*m.Model))
		}
		rows := []table.Row{header}
		for _, c := range cells {
			if !alike(c) {
				continue
			}
			row := placeOf(c)[1:]
			for _, m := range c.Overall("transfer_rate") {
				row = append(row, spread(m))
			}
			rows = append(rows, row)
		}
		p.Heading(Clean(fmt.Sprintf("Transfer rate %% on %s, by %s", first.Tags["dataset"], first.Tags["method"])))
		p.table(1, rows)
		cells = slices.DeleteFunc(cells, alike)
	}
}

// Transfers prints each model's transfer rate, overall and by label.
func (p Printer) Transfers(run *review.Run) {
	rows := []table.Row{{"Model", "Label", "Texts", "Keep their label", "95% interval"}}
	rates := slices.DeleteFunc(slices.Clone(run.Summary), func(m schemas.Metric) bool { return m.Metric != "transfer_rate" })
	labelled := func(m schemas.Metric) bool { return m.Label != nil }
	if len(rates) > (mostLabels+1)*len(run.Overall("transfer_rate")) {
		rates = slices.DeleteFunc(rates, labelled)
		defer p.Note("The summary table has each label.")
	}
	for _, m := range rates {
		row := table.Row{Clean(*m.Model), Clean(cmp.Or(optional.Value(m.Label), "all")), humanize.Comma(m.N), Figure(m.Metric, m.Value), Interval(m)}
		if m.Label != nil {
			row[0] = ""
		}
		rows = append(rows, row)
	}
	p.table(2, rows)
}

func init() { sweepPrinters[catalog.Transfer] = Printer.sweepTransfers }
