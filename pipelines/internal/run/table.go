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

// PartBytes is about what a part holds before compression. Only tests change it.
var PartBytes int64 = 128 << 20

// RowOverhead is what a result row is taken to have beyond twice its input.
const RowOverhead = 200

// A Table is one that workers write, from what was committed.
type Table struct {
	Of *catalog.Table
	// Cut divides it into parts. It runs on the launcher, after the compute job.
	Cut func(context.Context, Saved) (Layout, error)
	// Read, if set, gives a DoFn that makes each part's batches. Otherwise they are what is committed under its keys.
	//
	//	KV<string, Part> → KV<string, []T>
	Read func(Saved) any
	// Meet, if set, is work over all its rows together, beside writing them. It commits what the task's Conclude needs.
	Meet func(beam.Scope, Meeting) error
	// each, for a table with a part for each section, is the most rows that it has for a selected one.
	each int64
}

func (t Task) mostRowsEach() int64 {
	most := int64(1)
	for _, table := range t.Tables {
		most = max(most, table.each)
	}
	return most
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
	// Section, if not nil, has the chunks whose results are those batches.
	Section *int `json:",omitempty"`
	// From and To bound row_index, for a Read that takes only some of those batches' rows.
	From, To int64
}

func (p Part) keys(ctx context.Context, dir workdir.Dir) (keys []string, _ error) {
	if p.Section == nil {
		return p.Keys, nil
	}
	chunks, err := loadSection(ctx, dir, *p.Section)
	for _, c := range chunks {
		keys = append(keys, workdir.Results+c.Name)
	}
	return keys, err
}

// RowTable publishes what OverRows committed, which is so many rows for each selected one.
func RowTable(of *catalog.Table, each int64) Table {
	return Table{Of: of, each: each, Cut: func(_ context.Context, saved Saved) (Layout, error) {
		layout := Layout{Rows: each * saved.Rows()}
		for number := range saved.sections {
			layout.Parts = append(layout.Parts, Part{Section: &number})
		}
		return layout, nil
	}}
}

// UnevenTable is RowTable where a row has at most so many.
func UnevenTable(of *catalog.Table, most int64) Table {
	return Table{Of: of, each: most, Cut: func(ctx context.Context, saved Saved) (Layout, error) {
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
			part.Keys = append(part.Keys, workdir.Results+key)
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
	keys, err := part.keys(ctx, f.Dir)
	if err != nil {
		return fault.Mark(err)
	}
	for _, key := range keys {
		batch, err := loadBatch(ctx, f.Dir, key, f.Batch.T)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return fault.Mark(err)
		}
		emit(file, batch.Interface())
		progress.Add(ctx, progress.Rows, batch.Len())
	}
	return nil
}
