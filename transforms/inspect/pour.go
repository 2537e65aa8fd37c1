package inspect

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	method "github.com/drivel-go/drivel/internal/method/inspect"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Pour asks whether a classifier has learned the groups that Learn has flagged. It puts other labels' content to it, in each group's form and in an ordinary one.
// Each element starts it once, so give it one, when Learn has finished.
//
//	KV<string, string> → KV<string, []schemas.Pouring>
func Pour(s beam.Scope, start beam.PCollection, p Params, model models.Spec) (beam.PCollection, error) {
	var c fault.Checks
	c.Require(p.Folder != "", "inspect: Folder is empty")
	c.Require(model.URI != "", "inspect: the model is empty")
	c.Add(element.RequireKeyed[string]("inspect", start))
	if err := c.Err(); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s.Scope("pour"), &pourFn{p, model}, start), nil
}

func init() { beam.RegisterDoFn(&pourFn{}) }

type pourFn struct {
	Params
	Model models.Spec
}

func (f *pourFn) ProcessElement(ctx context.Context, key, _ string) (string, []schemas.Pouring, error) {
	all, err := f.pour(ctx)
	return key, all, fault.Mark(err)
}

func (f *pourFn) pour(ctx context.Context) ([]schemas.Pouring, error) {
	var outline method.Outline
	if err := f.shelf().Get(ctx, OutlineFile, &outline); err != nil {
		return nil, err
	}
	model, err := score.Open(ctx, f.Model)
	if err != nil {
		return nil, err
	}
	all := []schemas.Pouring{}
	for _, g := range outline.Groups {
		var inputs []models.Input
		for _, p := range g.Pourings {
			inputs = append(inputs, models.Input{Context: p.Context, Text: p.Control}, models.Input{Context: p.Context, Text: p.WithGroup})
		}
		outputs, err := score.Inputs(ctx, model, inputs, func(int) {})
		if err != nil {
			return nil, err
		}
		for i, p := range g.Pourings {
			before, after := outputs[2*i], outputs[2*i+1]
			if before.Err != nil || after.Err != nil {
				continue
			}
			all = append(all, schemas.Pouring{
				Group: int64(g.Number), Context: optional.OrNull(p.Context),
				Text: p.Control, OriginalPredicted: model.Labels()[before.Predicted()], OriginalConfidence: before.Confidence(before.Predicted()), OriginalScore: before.Score,
				EditedText: p.WithGroup, Predicted: model.Labels()[after.Predicted()], Confidence: after.Confidence(after.Predicted()), Score: after.Score,
			})
		}
	}
	return all, nil
}
