// Package score puts rows to a classifier and accounts for those that it cannot answer.
package score

import (
	"context"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// A Result is a row's account and, if its status is ok, the model's answer.
type Result struct {
	schemas.Example
	models.Output
}

// Rows classifies rows, and tells finished of each few as they are done.
func Rows(ctx context.Context, model models.Classifier, rows []schemas.Row, finished func(rows int)) ([]Result, error) {
	results := make([]Result, len(rows))
	asked := make([]*Result, 0, len(rows))
	inputs := make([]models.Input, 0, len(rows))
	for i, row := range rows {
		results[i].Example = ExampleOf(row)
		if results[i].Status == schemas.StatusOK {
			asked = append(asked, &results[i])
			inputs = append(inputs, models.Input{Context: row.Context, Text: row.Text})
		}
	}
	finished(len(rows) - len(asked))
	outputs, err := Inputs(ctx, model, inputs, finished)
	for i, o := range outputs {
		if asked[i].Output = o; o.Err != nil {
			asked[i].Status, asked[i].Reason = schemas.StatusError, new(o.Err.Error())
		}
	}
	return results, err
}

// Inputs classifies any number of inputs, and tells finished of each few as they are done.
func Inputs(ctx context.Context, model models.Classifier, inputs []models.Input, finished func(inputs int)) ([]models.Output, error) {
	return InParts(ctx, model, inputs, func(ctx context.Context, part []models.Input) ([]models.Output, error) {
		outputs, err := model.Classify(ctx, part)
		finished(len(outputs))
		return outputs, err
	})
}

// Open is models.OpenClassifier for a job that needs one label for each text.
func Open(ctx context.Context, spec models.Spec) (models.Classifier, error) {
	model, err := models.OpenClassifier(ctx, spec)
	if err != nil {
		return nil, err
	}
	if models.ProfileOf(model).Sigmoid {
		return nil, fault.Invalid("the model scores each of %q on its own; %w", model.Labels(), models.ErrMultiLabel)
	}
	return Shared(ctx, model), nil
}

// fewInputs make a small call.
const fewInputs = 32

// Width is how many small calls at once keep a model busy.
func Width(model any) int {
	p := models.ProfileOf(model)
	return max(pool.Size(), p.Concurrency, (p.Batch+fewInputs-1)/fewInputs)
}

// IsCheap reports whether a model costs so little, as fastText does, that handling its rows costs as much.
// One with a Concurrency or a Batch is fast only through that.
func IsCheap(p models.Profile) bool {
	return p.SecondsPerToken > 0 && p.SecondsPerToken < 5e-6 && p.Concurrency == 0 && p.Batch == 0
}

// InParts puts inputs to a model a few at a time, so that progress can be shown.
func InParts[In, Out any](ctx context.Context, model any, inputs []In, ask func(context.Context, []In) ([]Out, error)) ([]Out, error) {
	each := fewInputs
	if IsCheap(models.ProfileOf(model)) {
		each = 8192
	}
	parts := slices.Collect(slices.Chunk(inputs, each*Width(model)))
	if len(parts) == 1 {
		return ask(ctx, inputs)
	}
	answers := make([][]Out, len(parts))
	// Two calls in flight keep the cores busy through the tail of each.
	err := pool.Spread(ctx, len(parts), 2, func(ctx context.Context, n int) (err error) {
		answers[n], err = ask(ctx, parts[n])
		return err
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(answers...), nil
}

// ExampleOf accounts for a row before any model sees it.
func ExampleOf(row schemas.Row) schemas.Example {
	e := schemas.Example{
		Weight: optional.OrNull(row.Weight),
		Source: row.Source, Status: schemas.StatusOK,
		Text: new(row.Text), Context: optional.OrNull(row.Context), Label: optional.OrNull(row.Label),
	}
	if row.Fault != "" {
		e.Status, e.Reason, e.Text = schemas.StatusError, new(row.Fault), optional.OrNull(row.Text)
	} else if strings.TrimSpace(row.Text) == "" {
		e.Status, e.Reason = schemas.StatusEmpty, new("the text is empty")
	}
	return e
}
