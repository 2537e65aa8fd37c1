package catalog

import (
	"fmt"
	"strings"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// Suite runs the user's own cases.
var Suite = declare(Kind{
	Name:   "suite",
	Title:  "Your own cases",
	Lead:   "Every case of the suite was run, so these figures are exact.",
	Place:  7,
	Tables: []*Table{Cases},
	Metrics: []Metric{
		{Name: "cases", Estimator: metrics.Total, Title: "Cases", Meaning: "The cases that were run"},
		{Name: "failures", Estimator: metrics.Total, Title: "Failed", Meaning: "The cases that failed"},
		{Name: "known_failures", Estimator: metrics.Total, Title: "  of which known", Meaning: "The failures that the suite marks as known"},
		{Name: "known_passes", Estimator: metrics.Total, Title: "Known, but passed", Meaning: "The cases so marked that pass"},
		{Name: "failure_rate", Estimator: metrics.Share, Meaning: "The share of cases that failed"},
		errorRows.overall(),
		{Name: "rows_skipped", Estimator: metrics.Total, Title: "skipped, since they expect nothing", Status: true, Meaning: "The rows that expect nothing"},
	},
	Find:          findFailedTests,
	List:          listTests,
	InAudit:       true,
	Work:          Work{Title: "cases run", Metric: "cases"},
	Harmless:      []string{"keep_columns"},
	ReportColumns: []Column{{Metric: "cases"}, {Metric: "failures", Title: "Cases failed", Meaning: "of your own"}, {Metric: "known_failures", Title: "Known failures"}},
	SweepColumns:  []Column{{Metric: "cases"}, {Metric: "failures"}, {Metric: "known_failures", Title: "Known failures"}},
})

// Cases has a row for each.
var Cases = declareTable(rows[schemas.SuiteCase]{
	Name:    "cases",
	Subject: func(r *schemas.SuiteCase) Subject { return Subject{Example: r.Example} },
	Edited: func(r *schemas.SuiteCase) Subject {
		if r.EditedText != nil {
			return answer(r.Context, r.EditedText, r.Predicted, r.Confidence, r.Score)
		}
		return answer(r.Context, r.Text, r.Predicted, r.Confidence, r.Score)
	},
	Verdict: verdictOf,
	Observe: observeCase,
	Try:     tryCase,
})

func observeCase(r *schemas.SuiteCase, o Observer) {
	g := o.Under()
	g.AddIf("rows_skipped", r.Passed == nil)
	if r.Passed == nil {
		return
	}
	g.Add("cases", 1)
	g.AddIf(errorRows.Name, r.Status == schemas.StatusError)
	g.AddIf("failures", !*r.Passed)
	g.AddIf("failure_rate", !*r.Passed)
	g.AddIf("known_failures", r.Known && !*r.Passed)
	g.AddIf("known_passes", r.Known && *r.Passed)
}

// A case is a trial of one of these. The subject is its test, and the part its capability.
var (
	passes        = evidence.Declare(evidence.Test{Name: "passes"})
	failures      = declareOutcome("failures")
	knownFailures = declareOutcome("known failures")
	knownPasses   = declareOutcome("known passes")
)

func declareOutcome(name string) *evidence.Test {
	inOrder := func(c *schemas.Case) float64 { return -float64(*c.RowIndex) }
	return evidence.Declare(evidence.Test{Name: name, Shows: evidence.Any, Examples: 5, ShowsEachEdit: true, Interest: inOrder})
}

func tryCase(r *schemas.SuiteCase, add func(evidence.Trial)) {
	if r.Passed == nil {
		return
	}
	outcome := failures
	switch {
	case *r.Passed && r.Known:
		outcome = knownPasses
	case *r.Passed:
		outcome = passes
	case r.Known:
		outcome = knownFailures
	}
	c := schemas.Case{RowIndex: &r.RowIndex, Context: r.Context, Text: *r.Text, Predicted: optional.Value(r.Predicted), Confidence: r.Confidence, Score: r.Score}
	if r.OriginalPredicted != nil {
		c.Predicted, c.Confidence, c.Score = *r.OriginalPredicted, r.OriginalConfidence, r.OriginalScore
		c.EditedText, c.EditedPredicted, c.EditedConfidence, c.EditedScore = r.EditedText, r.Predicted, r.Confidence, r.Score
	} else if r.Check == schemas.CheckLabel {
		c.Label = r.Label
	}
	add(evidence.Trial{Key: evidence.Key{Test: outcome, Subject: r.Test, Part: optional.Value(r.Capability)}, Case: c})
}

func verdictOf(r *schemas.SuiteCase) *Verdict {
	if r.Passed == nil {
		return nil
	}
	return &Verdict{
		Test: r.Test, Key: FailedTest.Key(r.Test, ""), HasPassed: *r.Passed, IsKnown: r.Known, IsAnswered: r.Predicted != nil, Told: tellCase(r),
		// Spaces at the ends come and go as a table is edited.
		Case:  seed.Hash(0, r.Test, r.Check, trimmed(r.Context), trimmed(r.Text), trimmed(r.EditedText)),
		Label: optional.Value(r.Label),
	}
}

func trimmed(text *string) string { return strings.TrimSpace(optional.Value(text)) }

func tellCase(r *schemas.SuiteCase) string {
	quoted := func(text *string) string {
		const longest = 500
		if whole := trimmed(text); len(whole) > longest {
			return "“" + words.Cut(whole, longest) + "…”"
		}
		return "“" + trimmed(text) + "”"
	}
	told := fmt.Sprintf("row_index %d: ", r.RowIndex)
	if r.Line != nil {
		told = fmt.Sprintf("line %d: ", *r.Line)
	} else if r.ID != nil {
		told = fmt.Sprintf("id %.60s: ", *r.ID)
	}
	if r.Context != nil {
		told += "after " + quoted(r.Context) + ", "
	}
	told += quoted(r.Text)
	if r.EditedText != nil {
		told += " → " + quoted(r.EditedText)
	}
	switch {
	case r.Predicted == nil:
		return told + " got no answer: " + optional.Value(r.Reason)
	case r.Check == schemas.CheckNotLessLikely, r.Check == schemas.CheckNotMoreLikely:
		return fmt.Sprintf("%s moved %s by %+.1f points", told, *r.Label, 100*optional.Value(r.Shift))
	}
	return fmt.Sprintf("%s got %s; expected %s", told, *r.Predicted, *r.Expected)
}
