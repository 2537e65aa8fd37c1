// Package rubbish is the Beam transform that turns texts into nonsense which a
// classifier still gives their label.
package rubbish

import (
	"context"
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/score"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/batch"
)

// Search looks for rubbish for each row of each batch, on all of a worker's
// cores. A batch keeps its key and its order, and no row's result depends on another's.
//
//	KV<string, []schemas.Row> → KV<string, []schemas.Rubbish>
func Search(s beam.Scope, in beam.PCollection, p Params) (beam.PCollection, error) {
	if err := errors.Join(p.Validate(), batch.Require[schemas.Row]("rubbish", in)); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s.Scope("rubbish"), &searchFn{p}, in), nil
}

func init() { beam.RegisterDoFn(&searchFn{}) }

type searchFn struct{ Params }

func (f *searchFn) ProcessElement(ctx context.Context, key string, rows []schemas.Row) (string, []schemas.Rubbish, error) {
	found, err := f.searchAll(ctx, rows)
	return key, found, fault.Mark(err)
}

func (p Params) searchAll(ctx context.Context, rows []schemas.Row) ([]schemas.Rubbish, error) {
	model, err := models.OpenClassifier(ctx, p.Model)
	if err != nil {
		return nil, err
	}
	originals, err := score.Rows(ctx, model, rows, func(int) {})
	if err != nil {
		return nil, err
	}
	found := make([]schemas.Rubbish, len(rows))
	// More rows than cores, since a search often asks too little at once to fill them.
	return found, pool.Spread(ctx, len(rows), 2*score.Width(model), func(ctx context.Context, i int) (err error) {
		if found[i], err = p.searchRow(ctx, model, rows[i], originals[i]); err == nil {
			progress.Add(ctx, 1)
		}
		return err
	})
}
