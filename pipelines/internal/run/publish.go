package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
)

// A part holds about partBytes before compression. A result row is taken to be
// twice its input and rowOverhead.
const (
	partBytes   = 128 << 20
	rowOverhead = 200
)

// A part is one file of a table, and the committed chunks that it is made from.
type part struct {
	File string
	Keys []string
	// From and To bound row_index, where a part takes only some of its chunks' rows.
	From, To int64
}

// A receipt is what the launcher learns of a published part.
type receipt struct {
	Rows  int64
	Tally metrics.Tally
}

const unknownRows = -1

// A publication is a table to publish.
type publication struct {
	name  string
	parts []part
	// fn is the DoFn that writes a part, and rows the number that there must be.
	fn   any
	rows int64
}

// rowTable publishes one row of type T for each selected row.
func rowTable[T any](r *run, name string) publication { return rowsTable[T](r, name, 1) }

// rowsTable publishes so many for each.
func rowsTable[T any](r *run, name string, each int64) publication {
	t := publication{name: name, fn: &publishFn[T]{r.publisher()}, rows: each * r.estimate.SelectedRows}
	size := int64(partBytes)
	for _, c := range r.chunks {
		if size >= partBytes {
			t.parts, size = append(t.parts, part{File: r.partName(name, len(t.parts))}), 0
		}
		last := &t.parts[len(t.parts)-1]
		last.Keys, size = append(last.Keys, results+c.Name), size+each*(2*c.Bytes+rowOverhead*c.Rows)
	}
	return t
}

func (r *run) partName(table string, n int) string {
	return fmt.Sprintf("%s/part-%05d.%s", table, n, r.OutputFormat)
}

// publish has workers write the tables' parts, and checks their counts.
func (r *run) publish(ctx context.Context, tables ...publication) error {
	var total int64
	for _, t := range tables {
		total += max(0, t.rows)
	}
	err := r.persist(ctx, func() error {
		ctx, end := progress.Begin(ctx, "Writing", "rows", 0, total)
		defer end()
		return r.pipeline(ctx, "publish", func(s beam.Scope) error {
			for _, t := range tables {
				s := s.Scope(t.name)
				beam.Reshuffle(s, beam.ParDo(s, t.fn, beam.Reshuffle(s, beam.CreateList(s, t.parts))))
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	for _, t := range tables {
		if err := r.record(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// summarise ends a run's tables with the summary of those published so far.
func (r *run) summarise(ctx context.Context, of []metrics.Definition) error {
	r.suspectLabels(ctx)
	r.suspectOneLabel(ctx)
	return publishSmall(ctx, r, "summary", r.tally.Summary(of))
}

// publishSmall has the launcher write a table.
func publishSmall[T any](ctx context.Context, r *run, name string, rows []T) error {
	file := r.partName(name, 0)
	written, err := writePart(ctx, r.publisher(), file, func(yield func([]T, error) bool) { yield(rows, nil) })
	r.manifest.Tables[name] = rundir.Table{Rows: written.Rows, Parts: []string{file}}
	return err
}

// record enters a published table in the manifest and the tally.
func (r *run) record(ctx context.Context, t publication) error {
	var entry rundir.Table
	for _, p := range t.parts {
		var got receipt
		if err := r.dir.Load(ctx, "published/"+p.File, &got); err != nil {
			return err
		}
		entry.Rows, entry.Parts = entry.Rows+got.Rows, append(entry.Parts, p.File)
		r.tally.Merge(got.Tally)
	}
	if entry.Rows != t.rows && t.rows != unknownRows {
		return fault.Lost("the table %s came to %d rows, not %d", t.name, entry.Rows, t.rows)
	}
	r.manifest.Tables[t.name] = entry
	return nil
}

type publisher struct {
	Dir    workdir.Dir
	Format table.Format
	Run    schemas.Run
}

func (r *run) publisher() publisher {
	return publisher{r.dir, r.OutputFormat, schemas.Run{RunID: r.manifest.RunID, Tags: r.Tags}}
}

// writePart stamps, tallies and writes rows of one of the tables' types.
func writePart[T any](ctx context.Context, p publisher, file string, batches iter.Seq2[[]T, error]) (receipt, error) {
	got := receipt{Tally: metrics.Tally{}}
	err := p.Dir.Write(ctx, file, func(w io.Writer) error {
		return table.Write(w, p.Format, func(yield func([]T, error) bool) {
			for rows, err := range batches {
				for i := range rows {
					any(&rows[i]).(interface{ Stamp(schemas.Run) }).Stamp(p.Run)
				}
				got.Tally.Add(rows)
				got.Rows += int64(len(rows))
				progress.Add(ctx, len(rows))
				if !yield(rows, cmp.Or(err, ctx.Err())) {
					return
				}
			}
		})
	})
	return got, err
}

func publishPart[T any](ctx context.Context, p publisher, file string, batches iter.Seq2[[]T, error]) (string, error) {
	got, err := writePart(ctx, p, file, batches)
	if err == nil {
		err = p.Dir.Commit(ctx, "published/"+file, got)
	}
	return file, fault.Mark(err)
}

func init() {
	beam.RegisterType(reflect.TypeFor[part]())
	beam.RegisterDoFn(&publishFn[schemas.Prediction]{})
	beam.RegisterDoFn(&publishFn[schemas.Rubbish]{})
}

type publishFn[T any] struct{ To publisher }

func (f *publishFn[T]) ProcessElement(ctx context.Context, p part) (string, error) {
	return publishPart(ctx, f.To, p.File, func(yield func([]T, error) bool) {
		for _, key := range p.Keys {
			var rows []T
			if err := f.To.Dir.Load(ctx, key, &rows); !yield(rows, err) {
				return
			}
		}
	})
}
