package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/schemas"
)

// Measured leaves out the columns for which the run has no value, overall or for any label.
func (r *Run) Measured(columns []catalog.Column) []catalog.Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c catalog.Column) bool {
		return !slices.ContainsFunc(r.Summary, func(m schemas.Metric) bool { return m.Metric == c.Metric && m.Value != nil })
	})
}

// LabelSizes gives the first metric that counts by label, for each label, the largest first.
func (r *Run) LabelSizes() (sizes []schemas.Metric) {
	at := slices.IndexFunc(r.Kind.Metrics, func(m catalog.Metric) bool { return m.Estimator == metrics.Count })
	for _, m := range r.Summary {
		if at >= 0 && m.Metric == r.Kind.Metrics[at].Name && m.Label != nil {
			sizes = append(sizes, m)
		}
	}
	slices.SortStableFunc(sizes, func(a, b schemas.Metric) int { return cmp.Compare(b.N, a.N) })
	return sizes
}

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
