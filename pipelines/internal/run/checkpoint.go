package pipelines

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
)

// results starts the key of everything that cost model calls.
const results = "results/"

// checkpoint wraps a costly stage: it skips the batches that are committed, and
// commits each of the others as it ends. It gives the keys of both.
//
//	KV<string, V> → string
func checkpoint(s beam.Scope, dir workdir.Dir, in beam.PCollection, compute stage) (beam.PCollection, error) {
	s = s.Scope("checkpoint")
	todo, skipped := beam.ParDo2(s, &skipFn{dir}, beam.Reshuffle(s, in))
	out, err := compute(s, todo)
	if err != nil {
		return out, err
	}
	// Without a shuffle after it, Prism spins a core while it waits for a stage.
	return beam.Reshuffle(s, beam.Flatten(s, skipped, beam.ParDo(s, &commitFn{dir, results}, out))), nil
}

// once runs a step that commits key, unless that is there.
func (r *run) once(ctx context.Context, dir workdir.Dir, key string, step func() error) error {
	return r.persist(ctx, func() error {
		if done, err := dir.Committed(ctx, key); err != nil || len(done) > 0 {
			return err
		}
		return step()
	})
}

// computeRows runs a stage over the rows of every chunk.
func (r *run) computeRows(ctx context.Context, doing string, compute stage) error {
	r.announce(ctx)
	return r.persist(ctx, func() error {
		count := func() (done int64, _ error) {
			committed, err := r.dir.Committed(ctx, results+"*")
			for _, c := range r.chunks {
				if _, ok := slices.BinarySearch(committed, results+c.Name); ok {
					done += c.Rows
				}
			}
			return done, err
		}
		ctx, end, err := r.track(ctx, doing, "rows", r.estimate.SelectedRows, count)
		if err != nil {
			return err
		}
		defer end()
		return r.pipeline(ctx, "compute", func(s beam.Scope) error {
			_, err := checkpoint(s, r.dir, r.keyedChunks(s), func(s beam.Scope, todo beam.PCollection) (beam.PCollection, error) {
				return compute(s, beam.ParDo(s, &readFn{Dir: r.dir}, todo))
			})
			return err
		})
	})
}

// track shows the progress of a costly stage, of which count says how much is committed.
func (r *run) track(ctx context.Context, doing, unit string, total int64, count func() (int64, error)) (_ context.Context, end func(), _ error) {
	done, err := count()
	if err != nil {
		return ctx, nil, err
	}
	if done > 0 {
		progress.Notef(ctx, "Resuming: %s of %s %s were done before.", humanize.Comma(done), humanize.Comma(total), unit)
	}
	ctx, endMeter := progress.Begin(ctx, doing, unit, done, total)
	stop := r.follow(ctx, done, count)
	return ctx, func() {
		stop()
		endMeter()
	}, nil
}

// keyedChunks is a KV<string, chunk>.
func (r *run) keyedChunks(s beam.Scope) beam.PCollection {
	return beam.ParDo(s, keyChunk, beam.CreateList(s, r.chunks))
}

func init() {
	beam.RegisterDoFn(&skipFn{})
	beam.RegisterDoFn(&commitFn{})
	beam.RegisterDoFn(&readFn{})
	beam.RegisterFunction(keyChunk)
}

func keyChunk(c chunk) (string, chunk) { return c.Name, c }

type skipFn struct{ Dir workdir.Dir }

func (f *skipFn) ProcessElement(ctx context.Context, key string, batch beam.V, todo func(string, beam.V), skipped func(string)) error {
	// Prism goes on delivering elements after a cancellation.
	if err := ctx.Err(); err != nil {
		return err
	}
	done, err := f.Dir.Committed(ctx, results+key)
	if len(done) > 0 {
		skipped(key)
	} else if err == nil {
		todo(key, batch)
	}
	return fault.Mark(err)
}

type commitFn struct {
	Dir    workdir.Dir
	Prefix string
}

func (f *commitFn) ProcessElement(ctx context.Context, key string, batch beam.V) (string, error) {
	return key, fault.Mark(f.Dir.Commit(ctx, f.Prefix+key, batch))
}

type readFn struct {
	Dir workdir.Dir
	// Count makes reading the progress.
	Count bool
}

func (f *readFn) ProcessElement(ctx context.Context, key string, c chunk) (string, []schemas.Row, error) {
	rows, err := c.load(ctx, f.Dir)
	if f.Count {
		progress.Add(ctx, len(rows))
	}
	return key, rows, fault.Mark(err)
}
