package run

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/columnar"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/sink"
)

// What the publish job reads and commits: each table's list of parts, and a receipt for each part.
const (
	partsPrefix    = "parts/"
	receiptsPrefix = "published/"
)

// receiptsAtOnce are loaded together. One may have a few megabytes of evidence.
const receiptsAtOnce = 4

// secondsPerPart is about what reading its chunks from a bucket takes.
const secondsPerPart = 20

// published is what the launcher learns of a branch's tables.
type published struct {
	// repeats are of a model that wavers.
	repeats map[string]rundir.Repeats
	tables  map[string]rundir.Table
	catalog.Counts
}

// publish has workers write the parts of every branch's tables in one job, and checks their counts.
func (c Config) publish(ctx context.Context, all []planned) ([]published, error) {
	layouts := make([][]Layout, len(all))
	var rows int64
	l := c.launcher(ctx, branchesOf(all))
	for i, p := range all {
		var err error
		if layouts[i], err = p.cut(ctx); err != nil {
			return nil, err
		}
		for _, layout := range layouts[i] {
			rows += max(0, layout.Rows)
			l.work.Pieces += len(layout.Parts)
			l.work.CoreSeconds += secondsPerPart * float64(len(layout.Parts))
		}
	}
	l.advanced = watchAdvance(func() (parts int64, _ error) {
		for _, p := range all {
			receipts, err := p.dir.Committed(ctx, receiptsPrefix+"**")
			if err != nil {
				return 0, err
			}
			parts += int64(len(receipts))
		}
		return parts, nil
	})
	err := l.retry(ctx, func() error {
		ctx, end := progress.Begin(ctx, "Writing", progress.Rows, 0, rows)
		defer end()
		return l.launch(ctx, "publish", func(s beam.Scope) error { return c.publishGraph(s, all) })
	})
	if err != nil {
		return nil, err
	}
	found := make([]published, len(all))
	for i, p := range all {
		if found[i], err = c.readReceipts(ctx, p, layouts[i]); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// cut commits the list of each table's parts.
func (p planned) cut(ctx context.Context) (layouts []Layout, _ error) {
	if err := p.dir.CheckOwner(ctx); err != nil {
		return nil, err
	}
	for _, t := range p.Tables {
		layout, err := t.Cut(ctx, p.saved())
		if err != nil {
			return nil, err
		}
		if err := p.dir.Commit(ctx, partsPrefix+t.Of.Name, layout.Parts); err != nil {
			return nil, err
		}
		layouts = append(layouts, layout)
	}
	return layouts, nil
}

// publishGraph has a chain for each table. Where there are several tasks, their tables already keep the cores busy.
func (c Config) publishGraph(s beam.Scope, all []planned) error {
	lanes := []lane{onlyLane}
	if len(all) == 1 {
		lanes = c.lanes()
	}
	for _, p := range all {
		for _, t := range p.Tables {
			if err := c.publishTable(s.Scope(t.Of.Name), p, t, lanes); err != nil {
				return err
			}
		}
	}
	return nil
}

// parts → read → sink → receipts
func (c Config) publishTable(s beam.Scope, p planned, t Table, lanes []lane) error {
	// Replacing the run removes the list of parts, which stops this job from writing into its successor.
	to := sink.Params{Output: p.dir.Location, Format: c.Format, RunID: p.id(), Tags: c.Tags, Guard: p.dir.File(partsPrefix + t.Of.Name)}
	to.Labelled = p.Selected.Labelled
	to.BytesEach = p.Selected.TextBytes / max(1, p.Selected.Rows)
	to.Labels = slices.DeleteFunc(slices.Clone(p.Basis.Labels), func(label string) bool { return label == schemas.Abstained })
	if len(to.Labels) == 2 {
		to.Scored = cmp.Or(p.Model.Profile.Scheme.Target, to.Labels[1])
	}
	var all []beam.PCollection
	for _, l := range lanes {
		parts := beam.Reshuffle(s, beam.ParDo(s, &listPartsFn{p.dir, t.Of.Name, string(c.Format), l}, beam.Impulse(s)))
		batches := t.batches(s, p.saved(), parts)
		receipts, err := sink.Parts(s, batches, to)
		if err != nil {
			return err
		}
		Stages{dir: p.dir}.commit(s, receiptsPrefix, receipts)
		all = append(all, batches)
	}
	if t.Meet == nil {
		return nil
	}
	return c.meet(s, p, t, all)
}

func (t Table) batches(s beam.Scope, saved Saved, parts beam.PCollection) beam.PCollection {
	if t.Read != nil {
		return beam.ParDo(s, t.Read(saved), parts)
	}
	batch := reflect.SliceOf(t.Of.Row)
	return beam.ParDo(s, &readPartFn{saved.Dir, beam.EncodedType{T: batch}}, parts, valuesOf(batch))
}

func (c Config) readReceipts(ctx context.Context, p planned, layouts []Layout) (published, error) {
	found := published{tables: map[string]rundir.Table{}, Counts: catalog.NewCounts()}
	for i, t := range p.Tables {
		var entry rundir.Table
		for n := range layouts[i].Parts {
			entry.Parts = append(entry.Parts, columnar.PartName(t.Of.Name, n, string(c.Format)))
		}
		for files := range slices.Chunk(entry.Parts, receiptsAtOnce) {
			rows, err := p.addReceipts(ctx, files, found.Counts)
			if err != nil {
				return found, err
			}
			entry.Rows += rows
		}
		if want := layouts[i].Rows; entry.Rows != want && want != unknownRows {
			return found, fault.Lost("the table %s came to %d rows, not %d", t.Of.Name, entry.Rows, want)
		}
		if len(entry.Parts) > 0 {
			found.tables[t.Of.Name] = entry
		}
	}
	return found, nil
}

// addReceipts loads those of some parts at once, and merges them in order.
func (p planned) addReceipts(ctx context.Context, files []string, counts catalog.Counts) (rows int64, _ error) {
	receipts := make([]sink.Receipt, len(files))
	err := pool.Spread(ctx, len(files), len(files), func(ctx context.Context, i int) error {
		return p.dir.Load(ctx, receiptsPrefix+files[i], &receipts[i])
	})
	if err != nil {
		return 0, err
	}
	for _, receipt := range receipts {
		if err := counts.Merge(receipt.Tally); err != nil {
			return 0, err
		}
		rows += receipt.Rows
	}
	return rows, nil
}

func init() { beam.RegisterDoFn(&listPartsFn{}) }

type listPartsFn struct {
	Dir           workdir.Dir
	Table, Format string
	Lane          lane
}

func (f *listPartsFn) ProcessElement(ctx context.Context, _ []byte, emit func(string, Part)) error {
	var parts []Part
	err := f.Dir.Load(ctx, partsPrefix+f.Table, &parts)
	for n, part := range parts {
		if f.Lane.takes(n) {
			emit(columnar.PartName(f.Table, n, f.Format), part)
		}
	}
	return fault.Mark(err)
}
