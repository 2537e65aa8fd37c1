package review

import (
	"cmp"
	"context"
	"iter"
	"math"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/columnar"
	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/io/table"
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

// replay tells what each input row gives to the metrics.
func (r *Run) replay(ctx context.Context, see func(*catalog.Subject, []metrics.Observation)) error {
	read, err := r.Kind.Main().Replay(ctx, r.Location, r.Defaults, see)
	return r.checkRead(ctx, r.Kind.Main(), read, err)
}

// Verdicts gives that of each case, in a run whose kind HasCases.
func (r *Run) Verdicts(ctx context.Context, see func(*catalog.Verdict)) error {
	read, err := r.Kind.Main().Verdicts(ctx, r.Location, see)
	return r.checkRead(ctx, r.Kind.Main(), read, err)
}

// Retry gives every trial of the run again, from its tables.
func (r *Run) Retry(ctx context.Context, add func(*catalog.Table, *evidence.Trial)) error {
	for _, of := range r.Kind.Tables {
		if _, written := r.Tables[of.Name]; !written || !of.HasTrials {
			continue
		}
		read, err := of.Retry(ctx, r.Location, func(t *evidence.Trial) { add(of, t) })
		if err := r.checkRead(ctx, of, read, err); err != nil {
			return err
		}
	}
	return nil
}

// CheckWhole is an error unless the files of each table hold as many rows as the manifest says.
func (r *Run) CheckWhole(ctx context.Context) error {
	for _, of := range r.Kind.Tables {
		if _, written := r.Tables[of.Name]; !written {
			continue
		}
		rows, err := columnar.Count(ctx, r.Location, of.Name+"/part-*")
		if err := r.checkRead(ctx, of, rows, err); err != nil {
			return err
		}
	}
	return nil
}
