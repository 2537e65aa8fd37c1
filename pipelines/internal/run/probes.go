package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
)

// OverBatches has compute work on the batches that are not committed. It gives all batches, as they were
// committed. So a resumed run plays every round again, and pays for none twice. The keys are those of bandit.Key.
//
//	KV<string, T> → KV<string, T>
func (st Stages) OverBatches(compute Stage) Stage {
	return func(s beam.Scope, batches beam.PCollection) (beam.PCollection, error) {
		done, err := st.checkpoint(s, batches, compute)
		if err != nil {
			return beam.PCollection{}, err
		}
		return st.load(s, workdir.Results, done), nil
	}
}

// OverProbes is OverBatches for probes, whose rows it fills in first.
//
//	KV<string, []schemas.Probe> → KV<string, []schemas.Probe>
func (st Stages) OverProbes(compute Stage) Stage {
	return st.OverBatches(func(s beam.Scope, todo beam.PCollection) (beam.PCollection, error) {
		return compute(s, beam.ParDo(s, &fetchFn{Dir: st.dir}, todo))
	})
}

func init() { beam.RegisterDoFn(&fetchFn{}) }

// A fetchFn finds the rows of probes, which come in row order, in the staged chunks.
type fetchFn struct {
	Dir      workdir.Dir
	sections []section
	// chunks are those of the section that was needed last.
	chunks []Chunk
}

func (f *fetchFn) ProcessElement(ctx context.Context, key string, probes []schemas.Probe) (string, []schemas.Probe, error) {
	probes = slices.Clone(probes)
	return key, probes, fault.Mark(f.fetch(ctx, probes))
}

func (f *fetchFn) fetch(ctx context.Context, probes []schemas.Probe) (err error) {
	if f.sections == nil {
		if f.sections, err = loadSections(ctx, f.Dir); err != nil {
			return err
		}
	}
	var rows []schemas.Row
	for i := range probes {
		want := probes[i].Row.RowIndex
		if len(rows) == 0 || want > rows[len(rows)-1].RowIndex {
			if rows, err = f.rowsAround(ctx, want); err != nil {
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

// rowsAround loads the chunk in which a row would be.
func (f *fetchFn) rowsAround(ctx context.Context, row int64) (_ []schemas.Row, err error) {
	if len(f.chunks) == 0 || row < f.chunks[0].First || row > f.chunks[len(f.chunks)-1].Last {
		number, _ := slices.BinarySearchFunc(f.sections, row, func(s section, row int64) int { return cmp.Compare(s.Last, row) })
		if f.chunks, err = loadSection(ctx, f.Dir, min(number, len(f.sections)-1)); err != nil {
			return nil, err
		}
	}
	at, _ := slices.BinarySearchFunc(f.chunks, row, func(c Chunk, row int64) int { return cmp.Compare(c.Last, row) })
	return f.chunks[min(at, len(f.chunks)-1)].load(ctx, f.Dir)
}
