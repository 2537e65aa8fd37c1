package rubbish

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/search"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// mostPathWords is the longest text that gets a path, whose cost grows with the cube of its length.
const mostPathWords = 64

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
	var steps []schemas.Step
	model, err := models.OpenClassifier(ctx, f.Model)
	for i := 0; err == nil && i < len(rows); i++ {
		r, before := &rows[i], len(steps)
		if len(r.Edits) == 0 || *r.WordCount > mostPathWords {
			continue
		}
		var first string
		if r.Context != nil {
			first = *r.Context
		}
		err = search.Path(ctx, asker(model, first), *r.Text, r.Edits, slices.Index(model.Labels(), *r.OriginalPredicted), func(s schemas.Step, predicted int) {
			s.Source, s.Context, s.Label, s.Predicted = r.Source, r.Context, *r.OriginalPredicted, model.Labels()[predicted]
			steps = append(steps, s)
		})
		if _, refused := errors.AsType[rowFault](err); refused {
			steps, err = steps[:before], nil
		}
	}
	return key, steps, fault.Mark(err)
}
