package catalog

import (
	"slices"

	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/schemas"
)

// The tables that follow from all of a run's predictions. A run of an earlier release lacks them.
var (
	ConfusionRows = declareTable(rows[schemas.Confusion]{Name: "confusions", Optional: true})
	Thresholds    = declareTable(rows[schemas.Threshold]{Name: "thresholds", Optional: true, IsSmall: true})
	Slices        = declareTable(rows[schemas.SliceMetric]{Name: "slices", Optional: true})
)

func deriveErrors(c Counts) (metrics.Summary, map[*Table]any) {
	all := Confusions(c.Evidence)
	confusions := []schemas.Confusion{}
	for _, cell := range all {
		if cell.Gold == "" {
			continue
		}
		row := schemas.Confusion{Label: cell.Gold, N: cell.N, Weight: cell.Weight}
		if cell.Predicted != schemas.Abstained {
			row.Predicted = &cell.Predicted
		}
		confusions = append(confusions, row)
	}
	bySlice := []schemas.SliceMetric{}
	for _, slice := range SlicesOf(c.Evidence) {
		rows := metrics.Mass{}
		for _, cell := range slice.Confusions {
			rows = rows.Plus(cell.Mass)
		}
		bySlice = append(bySlice, schemas.SliceMetric{Slice: slice.Name, Metric: allRows.Name, Value: new(float64(rows.N)), N: rows.N})
		for _, m := range metrics.OfConfusions(slice.Confusions) {
			if m.Value != nil {
				bySlice = append(bySlice, schemas.SliceMetric{Slice: slice.Name, Metric: m.Metric, Label: m.Label, Value: m.Value, Low: m.Low, High: m.High, N: m.N})
			}
		}
	}
	summary := slices.Concat(metrics.OfConfusions(all, c.Scores.Labels...), c.Scores.Metrics())
	return summary, map[*Table]any{ConfusionRows: confusions, Thresholds: c.Scores.Thresholds(), Slices: bySlice}
}
