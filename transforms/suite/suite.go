// Package suite is the Beam transform that judges a classifier on a user's own cases.
package suite

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/score"
	method "github.com/drivel-go/drivel/internal/method/suite"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Params configure Apply. Only Model is needed.
type Params struct {
	// Model should come from models.ResolveClassifier.
	Model models.Spec
	// TestColumn and CapabilityColumn name those kept cells of a row, in place of test and capability.
	TestColumn, CapabilityColumn string
	// Keep names the kept cells to pass on.
	Keep []string
}

// Apply takes each row for a case. Its Label is the one expected. With none, its kept cell edited_text must get the same as its text.
// A batch keeps its key and its order.
//
//	KV<string, []schemas.Row> → KV<string, []schemas.SuiteCase>
func Apply(s beam.Scope, in beam.PCollection, p Params) (beam.PCollection, error) {
	var c fault.Checks
	c.Require(p.Model.URI != "", "suite: Model is empty")
	c.Add(element.Require[schemas.Row]("suite", in))
	if err := c.Err(); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s.Scope("suite"), &judgeFn{Params: p}, in), nil
}

func init() { beam.RegisterDoFn(&judgeFn{}) }

type judgeFn struct {
	Params
	model models.Classifier
}

func (f *judgeFn) ProcessElement(ctx context.Context, key string, rows []schemas.Row) (string, []schemas.SuiteCase, error) {
	if f.model == nil {
		model, err := score.Open(ctx, f.Model)
		if err != nil {
			return key, nil, fault.Mark(err)
		}
		f.model = score.Remember(model)
	}
	layout := method.Layout{TestColumn: f.TestColumn, CapabilityColumn: f.CapabilityColumn, Keep: f.Keep}
	judged, calls, err := layout.Judge(ctx, f.model, rows)
	element.CountQueries(ctx, int64(calls))
	progress.Add(ctx, progress.Rows, len(judged))
	return key, judged, fault.Mark(err)
}
