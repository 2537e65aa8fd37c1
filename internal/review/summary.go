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

// Measured leaves out the columns for which the run has no value.
func (r *Run) Measured(columns []catalog.Column) []catalog.Column {
	return Measured([]*Run{r}, columns)
}

// Measured leaves out the columns for which none of the runs has a value.
func Measured(runs []*Run, columns []catalog.Column) (measured []catalog.Column) {
	for _, c := range columns {
		if slices.ContainsFunc(runs, func(r *Run) bool { return r.Metric(c.Metric, "").Value != nil }) {
			measured = append(measured, c)
		}
	}
	return measured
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
