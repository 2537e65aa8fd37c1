package review

import (
	"cmp"
	"context"
	"iter"
	"math"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/schemas"
)

// Rows yields a table whose rows are of type T. It fails at the end if that has not the rows that the manifest counts.
func Rows[T any](ctx context.Context, r *Run, of *catalog.Table) iter.Seq2[T, error] {
	return whole(ctx, r, of, table.Read[T](ctx, r.Location, of.Name))
}

// Subjects is Rows for the main table of a run of any kind.
func (r *Run) Subjects(ctx context.Context) iter.Seq2[catalog.Subject, error] {
	return whole(ctx, r, r.Kind.Main(), r.Kind.Main().Subjects(ctx, r.Location))
}

func whole[T any](ctx context.Context, r *Run, of *catalog.Table, rows iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if _, written := r.Tables[of.Name]; !written {
			return
		}
		var read int64
		var failure error
		for row, err := range rows {
			failure = cmp.Or(err, ctx.Err())
			if failure != nil {
				break
			}
			read++
			if !yield(row, nil) {
				return
			}
		}
		if err := r.checkRead(ctx, of, read, failure); err != nil {
			yield(*new(T), err)
		}
	}
}

// checkRead blames the run for a table that could not be read, or that is not whole.
func (r *Run) checkRead(ctx context.Context, of *catalog.Table, read int64, failure error) error {
	switch want := r.Tables[of.Name].Rows; {
	case ctx.Err() != nil:
		return ctx.Err()
	case failure != nil:
		return fault.Invalid("%w", failure)
	case read != want:
		return fault.Invalid("%s is damaged: its table %s has %d rows, not %d", r.Location, of.Name, read, want)
	}
	return nil
}

// All reads a small table.
func All[T any](ctx context.Context, r *Run, of *catalog.Table) ([]T, error) {
	return First(Rows[T](ctx, r, of), math.MaxInt)
}

// First collects at most n rows.
func First[T any](rows iter.Seq2[T, error], n int) (first []T, _ error) {
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		first = append(first, row)
		if len(first) == n {
			break
		}
	}
	return first, nil
}

// Observe tells what each input row gives to the metrics, under a key that the same row has in
// any run: a hash of its id if byID is set and it has one, or else of its texts.
func (r *Run) Observe(ctx context.Context, byID bool, see func(key uint64, o metrics.Observation)) error {
	keyedRow, key := int64(-1), uint64(0)
	read, err := r.Kind.Main().Replay(ctx, r.Location, r.Defaults, func(s *catalog.Subject, o metrics.Observation) {
		if s.RowIndex != keyedRow {
			keyedRow = s.RowIndex
			key = rowKey(s, byID)
		}
		see(key, o)
	})
	return r.checkRead(ctx, r.Kind.Main(), read, err)
}

func rowKey(s *catalog.Subject, byID bool) uint64 {
	if byID && s.ID != nil {
		return seed.Hash(0, *s.ID)
	}
	return seed.Hash(0, optional.Value(s.Context), optional.Value(s.Text))
}

// A Prediction is the label that the classifier gave to an input row.
type Prediction struct {
	// Key is the row's in any run, as Observe gives it.
	Key uint64
	// Gold is empty if the row has none, or the run did not record it.
	Gold, Predicted string
	Row             schemas.Example
}

// Predictions reads a run's main table whole, so it also finds any damage in that. A run of several models has none.
func (r *Run) Predictions(ctx context.Context, byID bool) iter.Seq2[Prediction, error] {
	return func(yield func(Prediction, error) bool) {
		lastRow := int64(-1)
		for s, err := range r.Subjects(ctx) {
			if err != nil {
				yield(Prediction{}, err)
				return
			}
			isNew := s.RowIndex != lastRow && s.Predicted != nil && s.Model == ""
			lastRow = s.RowIndex
			if isNew && !yield(Prediction{rowKey(&s, byID), optional.Value(s.Label), *s.Predicted, s.Example}, nil) {
				return
			}
		}
	}
}
