package catalog

import (
	"strconv"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// Inspect says what is wrong with the rows themselves.
var Inspect = declare(Kind{
	Name:   "inspect",
	Title:  "The data",
	Lead:   "What may be wrong with the rows themselves. Read a few before you change any.",
	Place:  6,
	Tables: []*Table{InspectedRows, Groups, Pourings},
	Metrics: []Metric{
		allRows.titled("Rows"), okRows, emptyRows, errorRows,
		{
			Name: "wrong_labels", Estimator: metrics.Count, Title: "Labels flagged", RestsOn: "texts_judged",
			Meaning: "The rows whose label is likelier wrong than right. It is null if that could not be judged",
		},
		{
			Name: "wrong_label_rate", Estimator: metrics.Rate, Title: "Wrong labels, estimated",
			Meaning: "The mean chance that a label is wrong, which estimates the share of plain slips",
		},
		{Name: "duplicates", Estimator: metrics.Count, Title: "Near-copies", Meaning: "The rows that are a near-copy of an earlier one"},
		{Name: "disagreeing_duplicates", Estimator: metrics.Count, Title: "  with another label", Meaning: "Those whose label differs from that one's"},
		{Name: "leaks", Estimator: metrics.Count, Title: "Leaks", Needs: AgainstSetting, Meaning: "The rows that have a near-copy in the other dataset"},
		{Name: "outliers", Estimator: metrics.Count, Title: "Outliers", RestsOn: "texts_embedded", Meaning: "The rows that are unlike any other"},
		{
			Name: "flagged_groups", Estimator: metrics.Total, Title: "Groups flagged", RestsOn: "texts_judged",
			Meaning: "The groups whose label follows a term or a form, and not their content",
		},
		{Name: "against_rows", Estimator: metrics.Total, Needs: AgainstSetting, Meaning: "The rows of the other dataset that were compared"},
		{Name: "against_leaks", Estimator: metrics.Total, Needs: AgainstSetting, Meaning: "Those that have a near-copy in the input"},
		{Name: "accuracy_with_leaks", Estimator: metrics.Share, Needs: AgainstSetting, Meaning: "The model's accuracy on the evaluation set"},
		{Name: "accuracy_without_leaks", Estimator: metrics.Share, Needs: AgainstSetting, Meaning: "The same on its rows that did not leak"},
		{Name: "texts_sampled", Estimator: metrics.Total, Meaning: "The different texts that it learned from"},
		{Name: "texts_embedded", Estimator: metrics.Total, Meaning: "Those in its reference"},
		{Name: "texts_judged", Estimator: metrics.Total, Meaning: "Those of the reference whose label can be judged"},
		{Name: "texts_disputed", Estimator: metrics.Total, Meaning: "Those for which another label looks likelier"},
	},
	Show:           showData,
	Find:           findInData,
	InAudit:        true,
	NeedsNoModel:   true,
	IsSeldomAFault: true,
	Work:           Work{Title: "rows inspected", Metric: "rows_ok"},
	ReportColumns:  []Column{{Metric: "wrong_labels"}, {Metric: "wrong_label_rate"}, {Metric: "duplicates"}, {Metric: "leaks"}, {Metric: "outliers"}},
	DrawsOwnRows:   true,
})

// AgainstSetting says that a run was matched against another dataset.
const AgainstSetting = "against"

// Its tables.
var (
	InspectedRows = declareTable(rows[schemas.Inspected]{
		Name:    "rows",
		Subject: func(r *schemas.Inspected) Subject { return Subject{Example: r.Example} },
		Observe: observeInspected,
		Try:     tryInspected,
	})
	Groups   = declareTable(rows[schemas.Group]{Name: "groups", IsSmall: true})
	Pourings = declareTable(rows[schemas.Pouring]{
		Name:     "pourings",
		Optional: true,
		Edited: func(r *schemas.Pouring) Subject {
			return answer(r.Context, &r.EditedText, &r.Predicted, r.Confidence, r.Score)
		},
		Try: func(r *schemas.Pouring, add func(evidence.Trial)) {
			add(evidence.Trial{Key: poured.Of(groupSubject(r.Group)), Case: schemas.Case{
				Context: r.Context, Text: r.Text, Predicted: r.OriginalPredicted, Confidence: r.OriginalConfidence, Score: r.OriginalScore,
				EditedText: &r.EditedText, EditedPredicted: &r.Predicted, EditedConfidence: r.Confidence, EditedScore: r.Score,
			}})
		},
	})
)

func observeInspected(r *schemas.Inspected, o Observer) {
	g := observeExample(o, r.Example, nil, nil)
	if r.Status != schemas.StatusOK {
		return
	}
	if r.WrongLabel != nil {
		g.AddIf("wrong_labels", *r.WrongLabel)
	}
	addIfKnown(g, "wrong_label_rate", r.LabelScore)
	g.AddIf("duplicates", r.DuplicateOf != nil)
	g.AddIf("disagreeing_duplicates", optional.Value(r.LabelsDisagree))
	g.AddIf("leaks", r.LeaksTo != nil)
	g.AddIf("outliers", optional.Value(r.Outlier))
}

// The subjects of suspects, which are also those of their findings.
const (
	wrongLabels = "wrong labels"
	nearCopies  = "near-copies"
	disagreeing = "near-copies that disagree"
	leaks       = "leaks"
	outliers    = "outliers"
)

var (
	// suspects has only the rows that are something, or are in a group. No model has answered them: a case's edited label is the one suggested, and its edited score orders it.
	suspects = evidence.Declare(evidence.Test{Name: "suspects", Shows: evidence.Any, Examples: 50, Interest: func(c *schemas.Case) float64 { return *c.EditedScore }})
	poured   = evidence.Declare(evidence.Test{Name: "pourings", Shows: evidence.Answers.IsFlip, Examples: 3, OfEachOutcome: true})
)

func groupSubject(number int64) string { return "group " + strconv.FormatInt(number, 10) }

func tryInspected(r *schemas.Inspected, add func(evidence.Trial)) {
	suspect := func(subject string, interest float64, suggested *string) {
		add(evidence.Trial{Key: suspects.Of(subject), Case: schemas.Case{
			RowIndex: &r.RowIndex, Context: r.Context, Text: *r.Text, Label: r.Label, EditedPredicted: suggested, EditedScore: &interest,
		}})
	}
	if optional.Value(r.WrongLabel) {
		suspect(wrongLabels, *r.LabelScore, r.SuggestedLabel)
	}
	if r.DuplicateOf != nil {
		suspect(nearCopies, 0, nil)
	}
	if optional.Value(r.LabelsDisagree) {
		suspect(disagreeing, optional.Value(r.LabelScore), nil)
	}
	if r.LeaksTo != nil {
		suspect(leaks, 0, nil)
	}
	if optional.Value(r.Outlier) {
		suspect(outliers, *r.OutlierScore, nil)
	}
	if r.Group != nil {
		suspect(groupSubject(*r.Group), optional.Value(r.LabelScore), nil)
	}
}

// GroupRows counts those of a group, once the run's rows are counted.
func GroupRows(e *evidence.Set, number int64) int64 {
	return e.Of(suspects.Of(groupSubject(number))).Where(evidence.Any).N
}

// Evaluate adds a row of the evaluation set.
func Evaluate(to metrics.Tally, row Subject, isLeaked bool) {
	if row.Label == nil || row.Predicted == nil || *row.Predicted == schemas.Abstained {
		return
	}
	group := metrics.Group{See: to.Record, Weight: optional.Value(row.Weight)}
	group.AddIf("accuracy_with_leaks", *row.Predicted == *row.Label)
	if !isLeaked {
		group.AddIf("accuracy_without_leaks", *row.Predicted == *row.Label)
	}
}
