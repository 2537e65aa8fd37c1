package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	method "github.com/drivel-go/drivel/internal/method/bandit"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
)

const wordsKey = "words"

// playRounds gives play the index, and commits the words that it ranks. A
// resumed run plays every round again, and finds the same probes committed.
func (r *run) playRounds(ctx context.Context, play stage) error {
	r.announce(ctx)
	return r.once(ctx, r.dir, wordsKey, func() error {
		count := func() (done int64, _ error) {
			keys, err := r.committedProbes(ctx)
			for _, k := range keys {
				done += k.Calls
			}
			return done, err
		}
		ctx, end, err := r.track(ctx, "Probing", "calls", r.estimate.Queries, count)
		if err != nil {
			return err
		}
		defer end()
		return r.pipeline(ctx, "rounds", func(s beam.Scope) error {
			words, err := play(s, beam.ParDo(s, &loadFn[schemas.Arm]{Dir: r.dir}, beam.Create(s, indexKey)))
			if err == nil {
				beam.Reshuffle(s, beam.ParDo(s, &commitFn{Dir: r.dir}, words))
			}
			return err
		})
	})
}

// committedProbes lists the batches by their first rows.
func (r *run) committedProbes(ctx context.Context) ([]method.Key, error) {
	names, err := r.dir.Committed(ctx, results+"*")
	keys := make([]method.Key, len(names))
	for i := 0; err == nil && i < len(names); i++ {
		keys[i], err = method.ParseKey(strings.TrimPrefix(names[i], results))
	}
	slices.SortStableFunc(keys, func(a, b method.Key) int { return cmp.Compare(a.FirstRow, b.FirstRow) })
	return keys, err
}

// checkpointProbes fills in the rows of the probes that are not committed, and
// has compute work on them. It gives all probes, as they were committed.
func (r *run) checkpointProbes(compute stage) stage {
	return func(s beam.Scope, probes beam.PCollection) (beam.PCollection, error) {
		keys, err := checkpoint(s, r.dir, probes, func(s beam.Scope, todo beam.PCollection) (beam.PCollection, error) {
			return compute(s, beam.ParDo(s, &fetchFn{Dir: r.dir}, todo))
		})
		if err != nil {
			return keys, err
		}
		return beam.ParDo(s, &loadFn[schemas.Probe]{r.dir, results}, keys), nil
	}
}

func init() {
	beam.RegisterDoFn(&loadFn[schemas.Arm]{})
	beam.RegisterDoFn(&loadFn[schemas.Probe]{})
	beam.RegisterDoFn(&fetchFn{})
}

type loadFn[T any] struct {
	Dir    workdir.Dir
	Prefix string
}

func (f *loadFn[T]) ProcessElement(ctx context.Context, key string) (_ string, batch []T, _ error) {
	err := f.Dir.Load(ctx, f.Prefix+key, &batch)
	return key, batch, fault.Mark(err)
}

// A fetchFn finds the rows of probes, which come in row order, in the staged chunks.
type fetchFn struct {
	Dir    workdir.Dir
	chunks []chunk
}

func (f *fetchFn) ProcessElement(ctx context.Context, key string, probes []schemas.Probe) (string, []schemas.Probe, error) {
	probes = slices.Clone(probes)
	return key, probes, fault.Mark(f.fetch(ctx, probes))
}

func (f *fetchFn) fetch(ctx context.Context, probes []schemas.Probe) (err error) {
	if f.chunks == nil {
		if err := f.Dir.Load(ctx, chunksKey, &f.chunks); err != nil {
			return err
		}
	}
	var rows []schemas.Row
	for i := range probes {
		want := probes[i].Row.RowIndex
		if len(rows) == 0 || want > rows[len(rows)-1].RowIndex {
			at, _ := slices.BinarySearchFunc(f.chunks, want, func(c chunk, row int64) int { return cmp.Compare(c.Last, row) })
			if rows, err = f.chunks[min(at, len(f.chunks)-1)].load(ctx, f.Dir); err != nil {
				return err
			}
		}
		at, ok := slices.BinarySearchFunc(rows, want, func(r schemas.Row, row int64) int { return cmp.Compare(r.RowIndex, row) })
		if !ok {
			return fmt.Errorf("row %d is in the index but in no chunk", want)
		}
		probes[i].Row = rows[at]
	}
	return nil
}
