package rubbish

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/method/search"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Paths retraces each row's edits one at a time, with every word's importance
// after each. Rows with no edits, or over 64 words, give no steps.
//
//	KV<string, []schemas.Rubbish> → KV<string, []schemas.Step>
func Paths(s beam.Scope, in beam.PCollection, model models.Spec) (beam.PCollection, error) {
	if err := element.Require[schemas.Rubbish]("paths", in); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s.Scope("paths"), &pathsFn{model}, in), nil
}

func init() { beam.RegisterDoFn(&pathsFn{}) }

type pathsFn struct{ Model models.Spec }

func (f *pathsFn) ProcessElement(ctx context.Context, key string, rows []schemas.Rubbish) (string, []schemas.Step, error) {
	model, err := score.Open(ctx, f.Model)
	if err != nil {
		return key, nil, fault.Mark(err)
	}
	var all []schemas.Step
	for _, row := range rows {
		steps, err := pathOf(ctx, model, row)
		if err != nil {
			return key, nil, fault.Mark(err)
		}
		all = append(all, steps...)
	}
	return key, all, nil
}

// pathOf gives no steps if the model refuses one of the texts on the way.
func pathOf(ctx context.Context, model models.Classifier, row schemas.Rubbish) (steps []schemas.Step, _ error) {
	if len(row.Edits) == 0 || *row.WordCount > search.MostPathWords {
		return nil, nil
	}
	label := slices.Index(model.Labels(), *row.OriginalPredicted)
	var refusal error
	ask := func(ctx context.Context, texts []string) ([]models.Output, error) {
		outputs, err := asker(model, optional.Value(row.Context), &refusal)(ctx, texts)
		return outputs, cmp.Or(err, refusal)
	}
	err := search.Path(ctx, ask, *row.Text, row.Edits, label, func(s schemas.Step, predicted int) {
		s.Source = row.Source
		s.Context = row.Context
		s.Label = *row.OriginalPredicted
		s.Predicted = model.Labels()[predicted]
		steps = append(steps, s)
	})
	if refusal != nil {
		return nil, nil
	}
	return steps, err
}
