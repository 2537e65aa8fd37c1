package catalog

import (
	"slices"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// Predict classifies every row.
var Predict = declare(Kind{
	Name:   "predict",
	Title:  "Predictions",
	Lead:   "How the model does on the rows as they stand, at the threshold that it runs at.",
	Place:  5,
	Tables: []*Table{Predictions, ConfusionRows, Thresholds, Slices},
	Metrics: []Metric{
		allRows.titled("Rows"), okRows, emptyRows, errorRows, truncatedRows, accuracy,
		{Name: "confidence", Estimator: metrics.Fraction, Title: "Confidence", Better: Higher, Meaning: "The mean probability of the label that the model gives"},
		{Name: "score", Estimator: metrics.Mean, Title: "Mean score", Needs: RegressionSetting, Meaning: "The mean score of a model that gives no probabilities"},
		{
			Name: "balanced_accuracy", Estimator: metrics.Rate, Title: "Balanced accuracy", IsDerived: true, Better: Higher, OfMistakes: true,
			Meaning: "The mean of the labels' recalls",
		},
		{
			Name: "precision", Estimator: metrics.Rate, Title: "Precision", IsDerived: true, IsOfALabel: true, Better: Higher, OfMistakes: true,
			Meaning: "Of the rows that get a label, the share that should",
		},
		{
			Name: "recall", Estimator: metrics.Rate, Title: "Recall", IsDerived: true, IsOfALabel: true, Better: Higher, OfMistakes: true,
			Meaning: "The share of a label's rows that get it, which is the accuracy on those",
		},
		{
			Name: "false_positive_rate", Estimator: metrics.Rate, Title: "False alarms", IsDerived: true, IsOfALabel: true, Better: Lower, OfMistakes: true,
			Meaning: "The share of the other labels' rows that get a label",
		},
		{
			Name: "label_rate", Estimator: metrics.Rate, Title: "Given the label", IsDerived: true, IsOfALabel: true, Needs: MultiLabelSetting,
			Meaning: "The share of rows that get a label. It needs no gold labels. Over all the rows of a multi-label model, it is the share to which any applies",
		},
		{
			Name: "auroc", Estimator: metrics.AUROC, Title: "AUROC", IsDerived: true, IsOfALabel: true,
			Meaning: "The chance that one of a label's rows scores higher for it than another row does. Past a few thousand different scores, near ones count as tied",
		},
		{Name: "average_precision", Estimator: metrics.AUROC, IsDerived: true, IsOfALabel: true, Meaning: "The area under a label's curve of precision against recall"},
		{
			Name: "f1", Estimator: metrics.AUROC, IsDerived: true, IsOfALabel: true, Better: Higher, OfMistakes: true,
			Meaning: "The harmonic mean of a label's precision and recall",
		},
		{Name: "macro_f1", Estimator: metrics.AUROC, IsDerived: true, Better: Higher, OfMistakes: true, Meaning: "The mean of the labels' F1"},
		{
			Name: "calibration_error", Estimator: metrics.Fraction, IsDerived: true,
			Meaning: "The mean gap between confidence and accuracy, in ten equal bins of confidence. It has no interval",
		},
		{Name: "coverage", Estimator: metrics.Rate, IsDerived: true, Better: Higher, OfMistakes: true, Meaning: "The share of rows that are answered, under --abstain-below"},
	},
	Derive:    deriveErrors,
	Show:      showErrors,
	Find:      findInPredictions,
	InAudit:   true,
	Authority: 5,
	Work:      Work{Title: "rows classified", Metric: "rows_ok"},
	Usual:     []string{"accuracy"},
	Harmless:  []string{"terms"},
	ReportColumns: []Column{
		{Metric: "accuracy", Meaning: "of the rows with a gold label"},
		{Metric: "precision"}, {Metric: "recall"}, {Metric: "false_positive_rate"},
		{Metric: "confidence", Meaning: "mean, in the predicted label", NoMerit: true},
		{Metric: "score", Meaning: "the model's own, which is no probability"},
		{Metric: "label_rate", Meaning: "rows to which any label applies"},
	},
	SweepColumns: []Column{
		{Metric: "rows"}, {Metric: "accuracy"}, {Metric: "score"}, {Metric: "precision"}, {Metric: "recall"}, {Metric: "false_positive_rate"}, {Metric: "label_rate"},
		{Metric: "coverage", Title: "Answered"},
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
		return Subject{Example: r.Example, Predicted: answerOf(r), Confidence: r.Confidence, Score: r.Score, Truncated: r.Truncated}
	},
	Observe: observePrediction,
	Score:   scorePrediction,
	Try:     tryPrediction,
	Study: func(drawn []evidence.Ticket, labels []string, settings map[string]any, to *evidence.Set) {
		countMentions(drawn, labels, settings, to)
		searchMistakes(drawn, labels, settings, to)
	},
})

// answerOf is nil only if the model was not asked, or failed.
func answerOf(r *schemas.Prediction) *string {
	switch {
	case r.Predicted != nil || r.Status != schemas.StatusOK:
		return r.Predicted
	case r.Labels != nil:
		return new(noLabel)
	}
	return new(schemas.Abstained)
}

func scorePrediction(r *schemas.Prediction, to *metrics.Scores) {
	switch {
	case r.Status != schemas.StatusOK || len(to.Labels) == 0:
	case r.Predicted != nil:
		to.Add(r, *r.Predicted)
	case len(r.Probabilities) <= len(to.Labels) && len(r.Probabilities) > 0:
		to.Add(r, to.Labels[slices.Index(r.Probabilities, slices.Max(r.Probabilities))])
	}
}

func tryPrediction(r *schemas.Prediction, add func(evidence.Trial)) {
	if r.Status != schemas.StatusOK || r.Label == nil && len(r.Kept) == 0 {
		return
	}
	row := CaseOf(r)
	trySlices(row, r.Kept, add)
	if r.Label != nil && r.Predicted != nil && *r.Label != *r.Predicted && r.Confidence != nil {
		add(evidence.Trial{Key: surest.Of(""), Case: row})
	}
}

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
		g.Weight = overall.Weight
		g.Add(allRows.Name, 1)
		g.Add(okRows.Name, 1)
		g.AddIf("label_rate", l.Applies)
	}
}

// CaseOf is for a row that has an answer.
func CaseOf(r *schemas.Prediction) schemas.Case {
	return schemas.Case{RowIndex: &r.RowIndex, Context: r.Context, Text: optional.Value(r.Text), Label: r.Label, Predicted: *answerOf(r), Confidence: r.Confidence, Score: r.Score}
}
