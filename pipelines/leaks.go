package pipelines

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/inspect"
)

// An evaluation is the one of an inspection's two datasets on which accuracy is measured.
type evaluation struct {
	isAgainst bool
	mostCalls int64
	// answers are the model's, in the order of the rows.
	answers func(context.Context) (iter.Seq2[catalog.Subject, error], error)
}

// count enters each answer, and whether its row has leaked.
func (e *evaluation) count(ctx context.Context, matches *inspect.Matches, counts catalog.Counts) error {
	answers, err := e.answers(ctx)
	if err != nil {
		return err
	}
	for row, err := range answers {
		if err != nil {
			return err
		}
		isLeaked, err := matches.IsShared(ctx, row.RowIndex, e.isAgainst)
		if err != nil {
			return err
		}
		if row.IsAnswered() {
			catalog.Evaluate(counts.Evidence, row, isLeaked)
		}
	}
	return nil
}

// predictions are those that the audit has made first.
func (a audit) predictions() *evaluation {
	return &evaluation{isAgainst: true, answers: func(ctx context.Context) (iter.Seq2[catalog.Subject, error], error) {
		leader, err := a.openLeader(ctx)
		if err != nil || leader.Kind != catalog.Predict {
			return func(func(catalog.Subject, error) bool) {}, nil //nolint:nilerr // the budget had no room for that job
		}
		return leader.Subjects(ctx), nil
	}}
}

// askAboutSmaller takes the smaller dataset for the evaluation set, and has the launcher classify a sample of it.
func askAboutSmaller(basis run.Basis, against *run.Input) *evaluation {
	e := &evaluation{isAgainst: against.Bytes() < basis.Input.Bytes() || basis.Selection.Sample > 0, mostCalls: 5000}
	input := basis.Input
	if e.isAgainst {
		input = against
	}
	e.answers = func(ctx context.Context) (iter.Seq2[catalog.Subject, error], error) {
		draw := evidence.Draw{Most: int(e.mostCalls)}
		for row, err := range input.Data.All(ctx, input.Splits) {
			if err != nil {
				return nil, err
			}
			if row.Label != "" && row.Fault == "" {
				draw.Offer(evidence.Ticket{Number: seed.Mix(uint64(row.RowIndex) + 1), Case: schemas.Case{RowIndex: &row.RowIndex, Context: &row.Context, Text: row.Text, Label: &row.Label}})
			}
		}
		var rows []schemas.Row
		for _, t := range draw.Tickets() {
			rows = append(rows, schemas.Row{Source: schemas.Source{RowIndex: *t.RowIndex}, Context: optional.Value(t.Context), Text: t.Text, Label: *t.Label})
		}
		slices.SortFunc(rows, func(a, b schemas.Row) int { return cmp.Compare(a.RowIndex, b.RowIndex) })
		model, err := score.Open(ctx, basis.Model.Spec)
		if err != nil {
			return nil, err
		}
		results, err := score.Rows(ctx, model, rows, func(int) {})
		return func(yield func(catalog.Subject, error) bool) {
			for _, r := range results {
				if r.Status == schemas.StatusOK && !yield(catalog.Subject{Example: r.Example, Predicted: &model.Labels()[r.Output.Predicted()]}, nil) {
					return
				}
			}
		}, err
	}
	return e
}
