package terminal

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/jedib0t/go-pretty/v6/table"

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
	model := []string{c.Tags["model"]}
	for _, key := range slices.Sorted(maps.Keys(c.Tags)) {
		if !slices.Contains([]string{"dataset", "model", "method", "command"}, key) {
			model = append(model, key+"="+c.Tags[key])
		}
	}
	return [2]string{Clean(c.Tags["dataset"]), Clean(strings.Join(model, " "))}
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
			original := first.find("original_confidence", "")
			rows = append(rows, append(lead, "original", humanize.Comma(original.N), spread(original)))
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
