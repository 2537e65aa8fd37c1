package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/sample"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
)

// A chunk ends at the first of these.
const (
	chunkSeconds = 20
	chunkRows    = 2048
	chunkBytes   = 4 << 20
)

// chunksKey lists the chunks, for workers that look up single rows.
const chunksKey = "chunks"

// A chunk refers to consecutive selected rows, staged in the run's folder so
// that any worker can read them without reading their file up to that point.
type chunk struct {
	Name string
	// Offset is the row_index of its split's first row, and Last that of its own last.
	Offset, Last     int64
	Rows, Bytes      int64
	Queries, Seconds float64
	Glimpse          glimpse
	// Empty and Faults count the rows with no text, and those that cannot be read.
	Empty, Faults int64
	FirstFault    string `json:",omitempty"`
}

func (c chunk) load(ctx context.Context, dir workdir.Dir) (rows []schemas.Row, err error) {
	err = dir.Load(ctx, "input/"+c.Name, &rows)
	for i := range rows {
		rows[i].RowIndex += c.Offset
	}
	return rows, err
}

type numberedSplit struct {
	Number int64
	Split  dataset.Split
}

func (s numberedSplit) key() string { return fmt.Sprintf("plan/%07d", s.Number) }

// A splitPlan is all that the launcher learns of a split.
type splitPlan struct {
	Rows    int64
	Digests splitDigests
	Chunks  []chunk
	// Labels gives the model's name for each value of the label column, or nothing for one that means unlabelled.
	Labels   map[string]string
	Warnings []string
	// Of its rows in the sample, Repeats have an equal, and Extras are there only to cover their label.
	Repeats, Extras int64
}

// plan has workers read, check and count the input, and stage its chunks if asked.
func (r *run) plan(ctx context.Context, dir workdir.Dir, stage bool) error {
	splits := make([]numberedSplit, len(r.splits))
	for i, s := range r.splits {
		splits[i] = numberedSplit{int64(i), s}
	}
	err := r.persist(ctx, func() error {
		if done, err := dir.Committed(ctx, "plan/*"); err != nil || len(done) >= len(splits) {
			return err
		}
		ctx, end := progress.Begin(ctx, "Reading", "rows", 0, 0)
		defer end()
		return r.pipeline(ctx, "plan", func(s beam.Scope) error {
			all := beam.Reshuffle(s, beam.CreateList(s, splits))
			if !r.rehearsing {
				all = beam.ParDo(s, &lookFn{Sight: r.sight()}, all)
			}
			fn := &planFn{Dir: dir, Input: r.input, By: r.selection(), Cost: r.cost, Stage: stage}
			beam.ParDo(s, fn, all, beam.SideInput{Input: r.drawSample(s, dir, all)})
			return nil
		})
	})
	if err != nil {
		return err
	}
	if err := r.gather(ctx, dir, splits); err != nil || !stage || r.prepare == nil {
		return err
	}
	if err := dir.Commit(ctx, chunksKey, r.chunks); err != nil {
		return err
	}
	return r.prepare(ctx, dir)
}

// gather turns the splits' counts into row indexes and an estimate.
func (r *run) gather(ctx context.Context, dir workdir.Dir, splits []numberedSplit) error {
	var e Estimate
	var queries float64
	var extras int64
	r.chunks = nil
	labels := map[string]string{}
	digests := newDigester()
	for _, split := range splits {
		var p splitPlan
		if err := dir.Load(ctx, split.key(), &p); err != nil {
			return err
		}
		for _, c := range p.Chunks {
			if r.input.Data != nil {
				c.Offset, c.Last = e.InputRows, e.InputRows+c.Last
			}
			r.chunks = append(r.chunks, c)
			e.SelectedRows, e.CoreSeconds, queries = e.SelectedRows+c.Rows, e.CoreSeconds+c.Seconds, queries+c.Queries
		}
		e.InputRows += p.Rows
		extras += p.Extras
		r.sampledRepeats = r.sampledRepeats || p.Repeats > 0
		digests.addSplit(p.Digests)
		maps.Copy(labels, p.Labels)
		for _, warning := range p.Warnings {
			progress.Warnf(ctx, "%s", warning)
		}
	}
	if r.input.Data != nil {
		if err := r.input.Data.CheckLabels(ctx, slices.Collect(maps.Keys(labels))); err != nil {
			return err
		}
	}
	maps.DeleteFunc(labels, func(_, name string) bool { return name == "" })
	r.manifest.LabelValues = labels
	switch {
	case e.InputRows == 0 && r.input.Data == nil:
		return fault.Invalid("%s found no rubbish", r.Input)
	case e.InputRows == 0:
		return fault.Invalid("%s has no rows", r.Input)
	case e.SelectedRows == 0:
		return fault.Invalid("none of the %d rows has %s", e.InputRows, r.selection().demands())
	}
	e.Chunks, e.Queries = len(r.chunks), int64(queries)
	r.estimate, r.manifest.InputRows, r.manifest.SelectedRows = e, e.InputRows, e.SelectedRows
	digests.record(&r.manifest)
	if i := slices.IndexFunc(r.chunks, func(c chunk) bool { return c.Faults > 0 }); i >= 0 {
		progress.Warnf(ctx, "Rows that cannot be read are left out of the figures. The first: %s.", r.chunks[i].FirstFault)
	}
	// A few such rows move no figure by more than its rounding.
	if 50*extras >= e.SelectedRows {
		progress.Warnf(ctx, "%d of the %d sampled rows were added to cover rare labels, which so weigh more in the overall figures than in the data. Each label's own figures are fair.",
			extras, e.SelectedRows)
	}
	return nil
}

func init() {
	beam.RegisterType(reflect.TypeFor[chunk]())
	beam.RegisterType(reflect.TypeFor[numberedSplit]())
	beam.RegisterDoFn(&planFn{})
}

type planFn struct {
	Dir   workdir.Dir
	Input input
	By    selection
	Cost  cost
	Stage bool
	drawn *draw
}

func (f *planFn) ProcessElement(ctx context.Context, split numberedSplit, tickets func(*sample.Ticket) bool) (string, error) {
	if f.drawn == nil {
		f.drawn = readDraw(tickets)
	}
	done, err := f.Dir.Committed(ctx, split.key())
	if err == nil && len(done) == 0 {
		err = f.planSplit(ctx, split)
	}
	return split.key(), fault.Mark(err)
}

func (f *planFn) planSplit(ctx context.Context, split numberedSplit) error {
	// Warnings go to the launcher with the plan, as they must from another machine.
	ctx = progress.CollectWarnings(progress.Watch(ctx, nil))
	p := splitPlan{Labels: map[string]string{}}
	var open chunk
	var rows []schemas.Row
	closeChunk := func() (err error) {
		if open.Name = fmt.Sprintf("%07d-%07d", split.Number, len(p.Chunks)); f.Stage {
			err = f.Dir.Commit(ctx, "input/"+open.Name, rows)
		}
		p.Chunks, open, rows = append(p.Chunks, open), chunk{}, rows[:0]
		return err
	}
	digests := newDigester()
	ticketOf := f.drawn.walk()
	for row, err := range f.Input.rows(ctx, split.Split) {
		if err != nil {
			return err
		}
		if err := digests.addRow(row); err != nil {
			return err
		}
		p.Rows++
		if row.Label != "" || row.LabelValue != "" {
			p.Labels[strings.TrimSpace(row.LabelValue)] = row.Label
		}
		progress.Add(ctx, 1)
		if !f.By.admits(row) {
			continue
		}
		if f.By.Sample > 0 {
			ticket, drawn := ticketOf(f.By.design().GroupOf(split.Number, row))
			if !drawn {
				continue
			}
			p.count(ticket)
		}
		rows = append(rows, row)
		if open.add(row, f.Cost); open.Seconds >= chunkSeconds || open.Rows >= chunkRows || open.Bytes >= chunkBytes {
			if err := closeChunk(); err != nil {
				return err
			}
		}
	}
	if len(rows) > 0 {
		if err := closeChunk(); err != nil {
			return err
		}
	}
	p.Digests = digests.sums()
	p.Warnings = progress.Warnings(ctx)
	return f.Dir.Commit(ctx, split.key(), p)
}

func (p *splitPlan) count(ticket sample.Ticket) {
	if ticket.Repeated {
		p.Repeats++
	}
	if ticket.Extra {
		p.Extras++
	}
}

func (c *chunk) add(row schemas.Row, price cost) {
	queries, seconds := price.of(row)
	c.Rows, c.Last, c.Queries, c.Seconds = c.Rows+1, row.RowIndex, c.Queries+queries, c.Seconds+seconds
	c.Bytes += int64(len(row.Text) + len(row.Context))
	if row.Fault != "" {
		c.Faults, c.FirstFault = c.Faults+1, cmp.Or(c.FirstFault, row.Fault)
	} else if strings.TrimSpace(row.Text) == "" {
		c.Empty++
	}
	c.Glimpse.add(row.Text)
	for _, value := range row.Kept {
		c.Bytes += int64(len(value))
	}
}
