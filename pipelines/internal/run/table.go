package run

import (
	"cmp"
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// A part holds about PartBytes before compression. A result row is taken to be twice its input and RowOverhead.
const (
	PartBytes   = 128 << 20
	RowOverhead = 200
)

// A Table is one that workers write, from what was committed.
type Table struct {
	Of *catalog.Table
	// Cut divides it into parts. It runs on the launcher, after the compute job.
	Cut func(context.Context, Saved) (Layout, error)
	// Read, if set, gives a DoFn that makes each part's batches. Otherwise they are what is committed under its keys.
	//
	//	KV<string, Part> → KV<string, []T>
	Read func(Saved) any
}

// A Layout is a table's parts, and the number of rows that they must come to.
type Layout struct {
	Parts []Part
	Rows  int64
}

const unknownRows = -1

// A Part is one file of a table, and the committed batches that it is made from.
type Part struct {
	Keys []string
	// From and To bound row_index, for a Read that takes only some of those batches' rows.
	From, To int64
}

// RowTable publishes what OverRows committed, which is so many rows for each selected one.
func RowTable(of *catalog.Table, each int64) Table {
	return Table{Of: of, Cut: func(_ context.Context, saved Saved) (Layout, error) {
		layout := Layout{Rows: each * saved.Rows()}
		var size int64
		for _, c := range saved.Chunks {
			if len(layout.Parts) == 0 || size >= PartBytes {
				layout.Parts = append(layout.Parts, Part{})
				size = 0
			}
			last := &layout.Parts[len(layout.Parts)-1]
			last.Keys = append(last.Keys, resultsPrefix+c.Name)
			size += each * (2*c.Bytes + RowOverhead*c.Rows)
		}
		return layout, nil
	}}
}

// UnevenTable is RowTable where a row has at most so many.
func UnevenTable(of *catalog.Table, most int64) Table {
	return Table{Of: of, Cut: func(ctx context.Context, saved Saved) (Layout, error) {
		layout, err := RowTable(of, most).Cut(ctx, saved)
		layout.Rows = unknownRows
		return layout, err
	}}
}

// KeyedTable publishes what Stages.Over committed under some keys. With none, the run lacks the table.
func KeyedTable(of *catalog.Table, keysOf func(Saved) []string) Table {
	return Table{Of: of, Cut: func(_ context.Context, saved Saved) (Layout, error) {
		var part Part
		for _, key := range keysOf(saved) {
			part.Keys = append(part.Keys, resultsPrefix+key)
		}
		if part.Keys == nil {
			return Layout{}, nil
		}
		return Layout{Parts: []Part{part}, Rows: unknownRows}, nil
	}}
}

// BatchTable publishes the one batch that Stages.Commit kept under key.
func BatchTable(of *catalog.Table, key string) Table {
	return Table{Of: of, Cut: func(context.Context, Saved) (Layout, error) {
		return Layout{Parts: []Part{{Keys: []string{key}}}, Rows: unknownRows}, nil
	}}
}

func init() {
	coder.Register(Part{})
	beam.RegisterDoFn(&readPartFn{})
}

type readPartFn struct {
	Dir   workdir.Dir
	Batch beam.EncodedType
}

func (f *readPartFn) ProcessElement(ctx context.Context, file string, part Part, emit func(string, beam.V)) error {
	for _, key := range part.Keys {
		batch, err := loadBatch(ctx, f.Dir, key, f.Batch.T)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return fault.Mark(err)
		}
		emit(file, batch.Interface())
		progress.Add(ctx, progress.Rows, batch.Len())
	}
	return nil
}
