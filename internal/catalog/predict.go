package catalog

import (
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/schemas"
)

// Predict classifies every row.
var Predict = declare(Kind{
	Name:   "predict",
	Title:  "Predictions",
	Place:  3,
	Tables: []*Table{Predictions},
	Metrics: []Metric{
		allRows.titled("Rows"), okRows, emptyRows, errorRows, truncatedRows, accuracy,
		{Name: "confidence", Estimator: metrics.Fraction, Title: "Confidence", Better: Higher},
	},
	Work:  Work{Title: "rows classified", Metric: "confidence"},
	Usual: []string{"accuracy"},
	ReportColumns: []Column{
		{Metric: "accuracy", Meaning: "on the sampled rows"},
		{Metric: "confidence", Meaning: "mean, in the predicted label"},
	},
})

// Predictions has a row for each input row.
var Predictions = declareTable(rows[schemas.Prediction]{
	Name: "predictions",
	Subject: func(r *schemas.Prediction) Subject {
		return Subject{Example: r.Example, Predicted: r.Predicted, Confidence: r.Confidence}
	},
	Observe: func(r *schemas.Prediction, o Observer) {
		g := observeExample(o, r.Example, r.Predicted, r.Truncated)
		if r.Confidence != nil {
			g.Add("confidence", *r.Confidence)
		}
	},
	Count: func(r *schemas.Prediction, t metrics.Tally) { t.CountPrediction(r.Label, r.Predicted) },
})
