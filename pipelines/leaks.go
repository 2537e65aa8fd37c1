package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/inspect"
)

// openAgainst reads it as the input is read, but needs its labels only for a model.
func openAgainst(ctx context.Context, job Job, location string, input *run.Input) (*run.Input, error) {
	options := job.Data
	options.Keep, options.IDColumn, options.Split = nil, "", ""
	if job.Model.URI == "" {
		options.LabelColumn, options.LabelMap, options.NoLabels = "", nil, true
	}
	progress.Notef(ctx, "Against %s:", location)
	data, splits, err := dataset.OpenFor(ctx, location, options, func() (dataset.Labels, error) { return input.Data.Labels, nil })
	if fault.FlagOf(err) == "split" {
		return nil, fault.Flag("against", "has files of several splits; give one split's own file, or a glob")
	}
	if err != nil {
		return nil, fmt.Errorf("--against: %w", err)
	}
	against := run.DatasetInput(location, data, splits)
	switch {
	case (data.Options.ContextColumn == "") != (input.Data.Options.ContextColumn == ""):
		return nil, fault.Flag("against", "and the input must both have pairs of texts, or neither")
	case against.Folder == input.Folder && reflect.DeepEqual(against.Splits, input.Splits):
		return nil, fault.Flag("against", "is the input itself; near-copies within that are found without it")
	}
	return against, nil
}

// An evaluation is the one of an inspection's two datasets on which accuracy is measured.
type evaluation struct {
	isAgainst bool
	mostCalls int64
	// answers are the model's, in the order of the rows.
	answers func(context.Context) (iter.Seq2[catalog.Subject, error], error)
}

// countLeaks enters those of the other dataset, and each answer with whether its row has leaked.
func (in inspection) countLeaks(ctx context.Context, saved run.Saved, counts catalog.Counts) error {
	var matched inspect.Matched
	if err := saved.Load(ctx, inspect.MatchesFile, &matched); err != nil || in.against == nil {
		return err
	}
	counts.Metrics.Count("against_rows", matched.Others)
	counts.Metrics.Count("against_leaks", matched.SharedOthers)
	switch {
	case matched.Others == 0:
		return fault.Invalid("%s has no row with a text that can be read, so no leak could be found", in.against.Location)
	case matched.UnusableOthers > 0:
		progress.Warnf(ctx, "%s has %s with no text that can be read, in which no leak can be found.", in.against.Location, say.Count(matched.UnusableOthers, "row"))
	}
	if in.evaluation == nil {
		return nil
	}
	answers, err := in.evaluation.answers(ctx)
	if err != nil {
		return err
	}
	shelf := saved.Dir.Shelf()
	matches := inspect.Matches{Params: inspect.Params{Folder: shelf.Location, Prefix: shelf.Prefix}}
	for row, err := range answers {
		if err != nil {
			return err
		}
		isLeaked, err := matches.IsShared(ctx, row.RowIndex, in.evaluation.isAgainst)
		if err != nil {
			return err
		}
		catalog.Evaluate(counts.Metrics, row, isLeaked)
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
// It gives nil if that is an input of which only some rows are matched.
func askAboutSmaller(basis run.Basis, against *run.Input) *evaluation {
	e := &evaluation{isAgainst: against.Bytes() < basis.Input.Bytes(), mostCalls: 5000}
	if s := basis.Selection; !e.isAgainst && (s.Sample > 0 || s.OnlyLabel != "" || s.MaxWords > 0) {
		return nil
	}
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
				if r.Status == schemas.StatusOK && !yield(catalog.Subject{Example: r.Example, Predicted: &model.Labels()[r.Predicted()]}, nil) {
					return
				}
			}
		}, err
	}
	return e
}
