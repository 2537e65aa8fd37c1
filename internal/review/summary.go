package review

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/schemas"
)

// Statuses says what became of the rows that were not simply done, as in "2 empty, 1 with errors".
func (r *Run) Statuses() string {
	var statuses []string
	for _, m := range r.Kind.Metrics {
		if m.Status && r.Count(m.Name) > 0 {
			statuses = append(statuses, humanize.Comma(r.Count(m.Name))+" "+m.Title)
		}
	}
	return strings.Join(statuses, ", ")
}

// Figure is a metric over all rows or, if it has no such value, that of the target label.
func (r *Run) Figure(metric string) schemas.Metric {
	if m := r.Metric(metric, ""); m.Metric != "" || r.Target() == "" {
		return m
	}
	return r.Metric(metric, r.Target())
}

// Figured leaves out the columns for which none of the runs has such a figure.
func Figured(runs []*Run, columns []catalog.Column) []catalog.Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c catalog.Column) bool {
		return !slices.ContainsFunc(runs, func(r *Run) bool { return r.Figure(c.Metric).Value != nil })
	})
}
