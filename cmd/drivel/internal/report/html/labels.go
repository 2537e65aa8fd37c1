package html

import (
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// A labelTable has a run's metrics for each label.
type labelTable struct {
	Columns []catalog.Column
	Rows    []labelRow
	// All counts the labels that occur, of which Rows are the most frequent.
	All int
}

type labelRow struct {
	Label   string
	Default bool
	Rows    int64
	Metrics []schemas.Metric
}

// mostColumns fit beside the labels.
const mostColumns = 5

// byLabel gives the most frequent labels a row each. A run that has none gets one row for all.
func byLabel(r *review.Run, most int) labelTable {
	sizes := r.LabelSizes()
	columns := r.Measured(r.Kind.ReportColumns)
	t := labelTable{All: len(sizes), Columns: columns[:min(len(columns), mostColumns)]}
	found := map[review.Key]schemas.Metric{}
	for _, m := range r.Summary {
		found[review.Key{Metric: m.Metric, Label: optional.Value(m.Label)}] = m
	}
	figures := func(label string) (all []schemas.Metric) {
		for _, c := range t.Columns {
			all = append(all, found[review.Key{Metric: c.Metric, Label: label}])
		}
		return all
	}
	for _, size := range sizes[:min(len(sizes), most)] {
		label := *size.Label
		t.Rows = append(t.Rows, labelRow{Label: label, Default: r.Defaults[label], Rows: size.N, Metrics: figures(label)})
	}
	if len(sizes) == 0 {
		t.Rows = []labelRow{{Label: "All", Rows: r.SelectedRows, Metrics: figures("")}}
	}
	return t
}
