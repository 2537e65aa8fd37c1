package terminal

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// paperTables lay out a sweep's rubbish as the AGPS paper's Table 1 does.
func (p Printer) paperTables(cells []*review.Run) {
	columns, titles := p.startSweepTable(cells)
	groups := byPlace(cells)
	rows := []table.Row{append(table.Row{"Dataset", "Model", "Text"}, titles...)}
	for _, group := range groups {
		original := group[0].Metric("original_confidence", "")
		rows = append(rows, append(placeOf(group[0]), "original", humanize.Comma(original.N), spread(original)))
		for _, cell := range group {
			rows = append(rows, append(table.Row{"", "", Clean(cell.Tags["method"])}, figuresOf(cell, columns)...))
		}
	}
	p.table(3, rows)
	p.gains("agps", groups)
	p.gains("fast", groups)
	p.modelTable(groups)
}

// byPlace gathers the cells that differ only in their method.
func byPlace(cells []*review.Run) (groups [][]*review.Run) {
	for _, cell := range cells {
		i := slices.IndexFunc(groups, func(g []*review.Run) bool { return slices.Equal(placeOf(g[0]), placeOf(cell)) })
		if i < 0 {
			groups = append(groups, []*review.Run{cell})
		} else {
			groups[i] = append(groups[i], cell)
		}
	}
	return groups
}

// modelTable has the metrics that need no search, and so tell models apart whatever the method.
func (p Printer) modelTable(groups [][]*review.Run) {
	rows := []table.Row{{"Dataset", "Model", "Accuracy %", "Rubbish AUROC"}}
	for _, group := range groups {
		cell := group[0]
		rows = append(rows, append(placeOf(cell), spread(cell.Metric("accuracy", "")), spread(cell.Metric("rubbish_auroc", ""))))
	}
	fmt.Fprintln(p.Out)
	p.table(2, rows)
}

// gains are the paper's averages: a method less the baseline, over the groups that ran both.
func (p Printer) gains(method string, groups [][]*review.Run) {
	gains := map[string][]float64{}
	gain := func(name string, ours, theirs schemas.Metric) {
		if ours.Value != nil && theirs.Value != nil {
			gains[name] = append(gains[name], *ours.Value-*theirs.Value)
		}
	}
	for _, group := range groups {
		byMethod := map[string]*review.Run{}
		for _, cell := range group {
			byMethod[cell.Tags["method"]] = cell
		}
		ours, baseline := byMethod[method], byMethod["reduction"]
		if ours == nil || baseline == nil {
			continue
		}
		for _, metric := range []string{"confidence", "modification_rate", "similarity"} {
			gain(metric, ours.Metric(metric, ""), baseline.Metric(metric, ""))
		}
		gain("original", ours.Metric("confidence", ""), ours.Metric("original_confidence", ""))
	}
	compared := len(gains["confidence"])
	if compared == 0 {
		return
	}
	var sim string
	if len(gains["similarity"]) > 0 {
		sim = fmt.Sprintf(", Sim %+.3f", mean(gains["similarity"]))
	}
	p.Note("Against reduction, on average over %s, %s has Con %+.2f points, Mod %+.2f%s. Against the original texts it has Con %+.2f.",
		english.Plural(compared, "group", ""), method, 100*mean(gains["confidence"]), 100*mean(gains["modification_rate"]), sim, 100*mean(gains["original"]))
}

func mean(values []float64) (m float64) {
	for _, v := range values {
		m += v / float64(len(values))
	}
	return m
}

func init() { sweepPrinters[catalog.Rubbish] = Printer.paperTables }
