package terminal

import (
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
)

// mostLabels is how many labels the summary shows.
const mostLabels = 8

// commonestLabels lists a run's labels in name order. If some must be left out, it keeps those with the most rows.
func commonestLabels(run *review.Run) (shown []string, hidden int) {
	sizes := run.Kind.LabelSizes(run.Summary)
	for _, m := range sizes[:min(len(sizes), mostLabels)] {
		shown = append(shown, *m.Label)
	}
	slices.Sort(shown)
	return shown, len(sizes) - len(shown)
}

// Summary prints a run's metrics, overall and by label.
func (p Printer) Summary(run *review.Run) {
	columns := catalog.Measured(run.Summary, run.Kind.TerminalColumns())
	rows := []table.Row{{"", "All", ""}}
	if slices.ContainsFunc(columns, func(c catalog.Column) bool { return !run.Kind.Metric(c.Metric).Estimator.IsCount() }) {
		rows[0][2] = "95% interval"
	}
	for _, c := range columns {
		m := run.Metric(c.Metric, "")
		rows = append(rows, table.Row{c.Title, Figure(c.Metric, m.Value), Interval(m)})
		if m.Metric == "" {
			rows[len(rows)-1][1] = ""
		}
	}
	labels, hidden := commonestLabels(run)
	for i, label := range labels {
		wider := withLabel(rows, run, columns, label)
		if text.LongestLineLen(grid(1, wider)) > p.Width {
			hidden += len(labels) - i
			break
		}
		rows = wider
	}
	p.table(1, rows)
	if hidden > 0 {
		p.Note("The summary table has %s.", english.Plural(hidden, "more label", ""))
	}
	if statuses := run.Statuses(); statuses != "" {
		p.Note("Of %s rows: %s.", humanize.Comma(run.SelectedRows), statuses)
	}
	p.footnotes(run)
}

// withLabel is rows with one more cell in each.
func withLabel(rows []table.Row, run *review.Run, columns []catalog.Column, label string) []table.Row {
	wider := []table.Row{append(slices.Clip(rows[0]), text.Snip(Clean(label), 20, "…"))}
	for i, c := range columns {
		var cell string
		if m := run.Metric(c.Metric, label); m.Metric != "" {
			cell = Figure(c.Metric, m.Value)
		}
		wider = append(wider, append(slices.Clip(rows[i+1]), cell))
	}
	return wider
}

func (p Printer) footnotes(run *review.Run) {
	for _, m := range run.Kind.Metrics {
		value := run.Metric(m.Name, "").Value
		if m.Footnote == nil || value == nil {
			continue
		}
		if note := m.Footnote(*value); note != "" {
			p.Note("%s", note)
		}
	}
}
