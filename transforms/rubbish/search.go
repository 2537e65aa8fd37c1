// Package rubbish is the Beam transform that turns texts into nonsense which a
// classifier still gives their label.
package rubbish

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/method/search"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Search looks for rubbish for each row of each batch, on all of a worker's
// cores. A batch keeps its key and its order, and no row's result depends on another's.
//
//	KV<string, []schemas.Row> → KV<string, []schemas.Rubbish>
func Search(s beam.Scope, in beam.PCollection, p Params) (beam.PCollection, error) {
	var c fault.Checks
	c.Require(p.Model.URI != "", "rubbish: Model is empty")
	if err := errors.Join(c.Err(), p.Validate(), element.Require[schemas.Row]("rubbish", in)); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s.Scope("rubbish"), &searchFn{Params: p}, in), nil
}

func init() { beam.RegisterDoFn(&searchFn{}) }

type searchFn struct {
	Params
	model, scout models.Classifier
}

func (f *searchFn) ProcessElement(ctx context.Context, key string, rows []schemas.Row) (string, []schemas.Rubbish, error) {
	found, err := f.searchAll(ctx, rows)
	var faults, queries int64
	for _, r := range found {
		queries += optional.Value(r.Queries)
		if r.Status == schemas.StatusError {
			faults++
		}
	}
	element.CountRows(ctx, int64(len(found)), faults)
	element.CountQueries(ctx, queries)
	return key, found, fault.Mark(err)
}

func (f *searchFn) open(ctx context.Context) error {
	screen, err := score.OpenScreen(ctx, f.Model, f.Scout)
	if err != nil {
		return err
	}
	screen = screen.Remembering()
	f.model = screen.Model
	f.scout = screen.Scout
	return nil
}

// rowsPerCore are searched at once, since each asks too little to fill a core.
const rowsPerCore = 8

func (f *searchFn) searchAll(ctx context.Context, rows []schemas.Row) ([]schemas.Rubbish, error) {
	if f.model == nil {
		if err := f.open(ctx); err != nil {
			return nil, err
		}
	}
	originals, err := score.Rows(ctx, f.model, rows, func(int) {})
	if err != nil {
		return nil, err
	}
	forSingles := sync.OnceValues(func() (search.Method, error) { return f.prepare(ctx, false) })
	forPairs := sync.OnceValues(func() (search.Method, error) { return f.prepare(ctx, true) })
	found := make([]schemas.Rubbish, len(rows))
	err = pool.Spread(ctx, len(rows), rowsPerCore*score.Width(f.model), func(ctx context.Context, i int) error {
		prepared := forSingles
		if rows[i].Context != "" {
			prepared = forPairs
		}
		method, err := prepared()
		if err != nil {
			return err
		}
		if found[i], err = f.searchRow(ctx, method, rows[i], originals[i]); err != nil {
			return err
		}
		progress.Add(ctx, progress.Rows, 1)
		return nil
	})
	return found, err
}

func (f *searchFn) prepare(ctx context.Context, pair bool) (_ search.Method, err error) {
	var leanings search.Leanings
	if f.Method == "fast" {
		leanings, err = search.Lean(ctx, cmp.Or(f.scout, f.model), f.Substitutes, pair)
	}
	return f.method(leanings), err
}
