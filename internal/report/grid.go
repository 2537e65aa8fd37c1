package report

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/drivel-go/drivel/internal/sheet"
	"github.com/drivel-go/drivel/schemas"
)

// A Cell is a finished run of a sweep.
type Cell struct {
	Command string
	Tags    map[string]string
	Summary []schemas.Metric
}

// place is the cell's dataset, its model, and its other tags but the method.
func (c Cell) place() [2]string {
	model := c.Tags["model"]
	for _, key := range slices.Sorted(maps.Keys(c.Tags)) {
		if !slices.Contains([]string{"dataset", "model", "method", "command"}, key) {
			model += " " + key + "=" + c.Tags[key]
		}
	}
	return [2]string{Clean(c.Tags["dataset"]), Clean(model)}
}

var gridLines = map[string][]line{
	"rubbish":     {{"rows_ok", "Rows"}, {"confidence", "Con %"}, {"modification_rate", "Mod %"}, {"similarity", "Sim"}, {"queries", "Queries"}},
	"sensitivity": {{"words_tried", "Words"}, {"model_calls", "Calls"}, {"flip_rate", "Flip rate %"}, {"sasr", "SASR %"}},
	"predict":     {{"rows", "Rows"}, {"accuracy", "Accuracy %"}, {"confidence", "Confidence %"}},
}

// Sweep prints a table for each command that the cells ran. That of rubbish is laid out as the paper's Table 1.
func (p Printer) Sweep(cells []Cell) {
	for _, command := range []string{"rubbish", "sensitivity", "predict"} {
		own := slices.DeleteFunc(slices.Clone(cells), func(c Cell) bool { return c.Command != command })
		if len(own) == 0 {
			continue
		}
		p.Heading("drivel " + command + ", with 95% intervals")
		groups := grouped(own)
		p.sweepTable(command, groups, slices.DeleteFunc(slices.Clone(gridLines[command]), func(l line) bool {
			return !slices.ContainsFunc(own, func(c Cell) bool { return summary(c.Summary).find(l.metric, "").Value != nil })
		}))
		if command == "rubbish" {
			p.gains(groups)
			p.modelTable(groups)
		}
	}
	p.sweepTransfers(cells)
}

// grouped gathers the cells that differ only in their method.
func grouped(cells []Cell) (groups [][]Cell) {
	for _, c := range cells {
		i := slices.IndexFunc(groups, func(g []Cell) bool { return g[0].place() == c.place() })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], c)
	}
	return groups
}

func (p Printer) sweepTable(command string, groups [][]Cell, lines []line) {
	header := table.Row{"Dataset", "Model"}
	if command == "rubbish" {
		header = append(header, "Text")
	}
	rows := []table.Row{slices.Clone(header)}
	for _, l := range lines {
		rows[0] = append(rows[0], l.title)
	}
	for _, g := range groups {
		lead := table.Row{g[0].place()[0], g[0].place()[1]}
		if first := summary(g[0].Summary); command == "rubbish" {
			rows = append(rows, append(lead, "original", spread(first.find("rows_ok", "")), spread(first.find("original_confidence", ""))))
			lead = table.Row{"", ""}
		}
		for _, c := range g {
			row := append(slices.Clone(lead), Clean(c.Tags["method"]))[:len(header)]
			for _, l := range lines {
				row = append(row, spread(summary(c.Summary).find(l.metric, "")))
			}
			rows = append(rows, row)
		}
	}
	p.table(len(header), rows)
}

// modelTable has the metrics that need no search, and so tell models apart whatever the method.
func (p Printer) modelTable(groups [][]Cell) {
	rows := []table.Row{{"Dataset", "Model", "Accuracy %", "Rubbish AUROC"}}
	for _, g := range groups {
		s := summary(g[0].Summary)
		rows = append(rows, table.Row{g[0].place()[0], g[0].place()[1], spread(s.find("accuracy", "")), spread(s.find("rubbish_auroc", ""))})
	}
	fmt.Fprintln(p.Out)
	p.table(2, rows)
}

// gains are the paper's averages: a method less the baseline, over the groups that ran both.
func (p Printer) gains(groups [][]Cell) {
	for _, method := range []string{"agps", "fast"} {
		gains := map[string][]float64{}
		for _, g := range groups {
			by := map[string]summary{}
			for _, c := range g {
				by[c.Tags["method"]] = c.Summary
			}
			gain := func(name string, ours, theirs schemas.Metric) {
				if ours.Value != nil && theirs.Value != nil && by["reduction"] != nil {
					gains[name] = append(gains[name], *ours.Value-*theirs.Value)
				}
			}
			for _, metric := range []string{"confidence", "modification_rate", "similarity"} {
				gain(metric, by[method].find(metric, ""), by["reduction"].find(metric, ""))
			}
			gain("original", by[method].find("confidence", ""), by[method].find("original_confidence", ""))
		}
		if n := len(gains["confidence"]); n > 0 {
			var sim string
			if len(gains["similarity"]) > 0 {
				sim = fmt.Sprintf(", Sim %+.3f", mean(gains["similarity"]))
			}
			p.Note("%s less reduction, over %s: Con %+.2f points, Mod %+.2f%s. Less the originals: Con %+.2f.", method,
				english.Plural(n, "group", ""), 100*mean(gains["confidence"]), 100*mean(gains["modification_rate"]), sim, 100*mean(gains["original"]))
		}
	}
}

func mean(values []float64) (m float64) {
	for _, v := range values {
		m += v / float64(len(values))
	}
	return m
}

// spread is a metric and its interval, briefly.
func spread(m schemas.Metric) string {
	brief := func(v *float64) string {
		s := Figure(m.Metric, v)
		if strings.HasSuffix(s, "%") {
			return fmt.Sprintf("%.1f", 100**v)
		} else if m.Metric == "queries" && v != nil {
			return humanize.Comma(int64(*v + 0.5))
		}
		return s
	}
	if m.Low == nil {
		return brief(m.Value)
	}
	return fmt.Sprintf("%s (%s–%s)", brief(m.Value), brief(m.Low), brief(m.High))
}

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

// WriteSweepCSV writes every metric of every cell, for a spreadsheet.
func WriteSweepCSV(w io.Writer, cells []Cell) error {
	keys := []string{"dataset", "model"}
	for _, c := range cells {
		for _, key := range slices.Sorted(maps.Keys(c.Tags)) {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	number := func(v *float64) string {
		if v == nil {
			return ""
		}
		return strconv.FormatFloat(*v, 'g', -1, 64)
	}
	var records [][]string
	add := func(texts []string, numbers ...string) {
		for i := range texts {
			texts[i] = sheet.Text(texts[i])
		}
		records = append(records, append(texts, numbers...))
	}
	add(append(slices.Clone(keys), "run_id", "metric", "label", "target_model", "value", "low", "high", "n"))
	for _, c := range cells {
		for _, m := range c.Summary {
			var texts []string
			for _, key := range keys {
				texts = append(texts, c.Tags[key])
			}
			add(append(texts, m.RunID, m.Metric, value(m.Label), value(m.Model)), number(m.Value), number(m.Low), number(m.High), fmt.Sprint(m.N))
		}
	}
	// Without the mark, Excel reads UTF-8 as its own code page.
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	return csv.NewWriter(w).WriteAll(records)
}
