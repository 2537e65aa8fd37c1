// Package transfer is the Beam transform that puts one model's rubbish to other models.
package transfer

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// A Target is a model to try.
type Target struct {
	// Name goes into the column model.
	Name string
	// Model should come from models.ResolveClassifier.
	Model models.Spec
	// Labels gives this model's name for each label that the rows have.
	Labels map[string]string
}

// Params configure Apply.
type Params struct{ Targets []Target }

// Apply asks each target whether it gives a row's text the row's label. A row's results come together, in the targets' order.
//
//	KV<string, []schemas.Row> → KV<string, []schemas.Transfer>
func Apply(s beam.Scope, in beam.PCollection, p Params) (beam.PCollection, error) {
	var c fault.Checks
	c.Require(len(p.Targets) > 0, "transfer: Targets is empty")
	c.Add(element.Require[schemas.Row]("transfer", in))
	if err := c.Err(); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s.Scope("transfer"), &tryFn{p}, in), nil
}

func init() { beam.RegisterDoFn(&tryFn{}) }

type tryFn struct{ Params }

func (f *tryFn) ProcessElement(ctx context.Context, key string, rows []schemas.Row) (string, []schemas.Transfer, error) {
	out := make([]schemas.Transfer, len(rows)*len(f.Targets))
	for n, target := range f.Targets {
		model, err := score.Open(ctx, target.Model)
		if err != nil {
			return key, nil, fault.Mark(err)
		}
		results, err := score.Rows(ctx, model, rows, func(int) {})
		if err != nil {
			return key, nil, fault.Mark(err)
		}
		var faults int64
		for i, r := range results {
			t := &out[i*len(f.Targets)+n]
			t.Example = r.Example
			t.Model = target.Name
			if r.Status == schemas.StatusOK {
				top := r.Predicted()
				t.Predicted = new(model.Labels()[top])
				t.Confidence = r.Confidence(top)
				t.Score = r.Score
				t.Transferred = new(*t.Predicted == target.Labels[rows[i].Label])
				element.CountQueries(ctx, 1)
			}
			if r.Status == schemas.StatusError {
				faults++
			}
		}
		element.CountRows(ctx, int64(len(results)), faults)
	}
	progress.Add(ctx, progress.Rows, len(rows))
	return key, out, nil
}
