package catalog

import (
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// Predict classifies every row.
var Predict = declare(Kind{
	Name:   "predict",
	Title:  "Predictions",
	Place:  5,
	Tables: []*Table{Predictions},
	Metrics: []Metric{
		allRows.titled("Rows"), okRows, emptyRows, errorRows, truncatedRows, accuracy,
		{Name: "confidence", Estimator: metrics.Fraction, Title: "Confidence", Better: Higher},
		{Name: "score", Estimator: metrics.Mean, Title: "Mean score", Needs: RegressionSetting},
		{Name: "label_rate", Estimator: metrics.Rate, Title: "Above the threshold", Needs: MultiLabelSetting},
	},
	Find:      findInPredictions,
	InAudit:   true,
	Authority: 5,
	Work:      Work{Title: "rows classified", Metric: "rows_ok"},
	Usual:     []string{"accuracy"},
	Harmless:  []string{"terms"},
	ReportColumns: []Column{
		{Metric: "accuracy", Meaning: "on the sampled rows"},
		{Metric: "confidence", Meaning: "mean, in the predicted label", NoMerit: true},
		{Metric: "score", Meaning: "the model's own, which is no probability"},
		{Metric: "label_rate", Meaning: "rows to which any label applies"},
	},
})

// The settings of a run whose model gives a score, or several labels at once.
const (
	RegressionSetting = "regression"
	MultiLabelSetting = "multi_label"
)

// noLabel stands for the answer of a multi-label model when none applies.
const noLabel = "(none)"

// Predictions has a row for each input row.
var Predictions = declareTable(rows[schemas.Prediction]{
	Name: "predictions",
	Subject: func(r *schemas.Prediction) Subject {
		s := Subject{Example: r.Example, Predicted: r.Predicted, Confidence: r.Confidence, Score: r.Score, Truncated: r.Truncated}
		if r.Labels != nil && r.Predicted == nil {
			s.Predicted = new(noLabel)
		}
		return s
	},
	Observe: observePrediction,
	Try:     trySlices,
	Study:   countMentions,
})

func observePrediction(r *schemas.Prediction, o Observer) {
	if r.Labels != nil {
		observeEveryLabel(r, o)
		return
	}
	g := observeExample(o, r.Example, r.Predicted, r.Truncated)
	addIfKnown(g, "confidence", r.Confidence)
	addIfKnown(g, "score", r.Score)
}

// observeEveryLabel counts a row under each of a multi-label model's labels. Overall, it asks whether any applies.
func observeEveryLabel(r *schemas.Prediction, o Observer) {
	overall := observeExample(o, r.Example, nil, r.Truncated)
	overall.AddIf("label_rate", r.Predicted != nil)
	for _, l := range r.Labels {
		g := o.Under(&l.Label)
		g.LabelOnly = true
		g.Add(allRows.Name, 1)
		g.Add(okRows.Name, 1)
		g.AddIf("label_rate", l.Applies)
	}
}

// CaseOf is for a row that has an answer.
func CaseOf(r *schemas.Prediction) schemas.Case {
	return schemas.Case{RowIndex: &r.RowIndex, Context: r.Context, Text: optional.Value(r.Text), Label: r.Label, Predicted: *r.Predicted, Confidence: r.Confidence, Score: r.Score}
}
