package catalog

import (
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// The metrics of any table that has a schemas.Example for each input row. observeExample gives them their values.
var (
	allRows       = Metric{Name: "rows", Estimator: metrics.Count, Meaning: "The rows that were selected"}
	okRows        = Metric{Name: "rows_ok", Estimator: metrics.Count, Meaning: "Those with the status ok"}
	emptyRows     = Metric{Name: "rows_empty", Estimator: metrics.Count, Title: "empty", Status: true, Unjudged: true, Meaning: "Those whose text is empty"}
	errorRows     = Metric{Name: "rows_error", Estimator: metrics.Count, Title: "with errors", Status: true, Unjudged: true, Meaning: "Those that could not be read, or that got no answer"}
	truncatedRows = Metric{Name: "rows_truncated", Estimator: metrics.Count, Title: "longer than the model reads", Status: true, Meaning: "Those that the model did not read to the end"}
	accuracy      = Metric{Name: "accuracy", Estimator: metrics.Rate, Title: "Accuracy", Better: Higher, OfMistakes: true, Meaning: "The share of the answered rows with a gold label that get it"}
)

func (m Metric) titled(title string) Metric {
	m.Title = title
	return m
}

// overall is a count that is not kept for each label.
func (m Metric) overall() Metric {
	m.Estimator = metrics.Total
	return m
}

// observeExample counts a row under its gold label or, lacking one, its predicted label, and gives that group.
func observeExample(o Observer, e schemas.Example, predicted *string, truncated *bool) metrics.Group {
	if optional.Value(predicted) == schemas.Abstained {
		predicted = nil
	}
	g := o.Under(e.Label, predicted)
	g.Weight = optional.Value(e.Weight)
	g.Add(allRows.Name, 1)
	g.AddIf(okRows.Name, e.Status == schemas.StatusOK)
	g.AddIf(emptyRows.Name, e.Status == schemas.StatusEmpty)
	g.AddIf(errorRows.Name, e.Status == schemas.StatusError)
	g.AddIf(truncatedRows.Name, optional.Value(truncated))
	if e.Label != nil && predicted != nil {
		g.AddIf(accuracy.Name, *e.Label == *predicted)
	}
	return g
}

func addIfKnown(g metrics.Group, metric string, value *float64) {
	if value != nil {
		g.Add(metric, *value)
	}
}
