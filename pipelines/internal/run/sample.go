package pipelines

import (
	"context"
	"crypto/rand"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/sample"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// Equal rows must meet to be counted, so rows' hashes are shuffled into buckets.
const (
	bucketInputBytes = 16 << 20
	mostBuckets      = 256
	// blockRows are counted before they are put away in the run's folder, since Prism holds a shuffle in memory.
	blockRows = 1 << 14
)

// drawSample gives the tickets of the rows that are in the sample.
//
//	numberedSplit → sample.Ticket
func (r *run) drawSample(s beam.Scope, dir workdir.Dir, splits beam.PCollection) beam.PCollection {
	s = s.Scope("sample")
	if r.Sample == 0 {
		return beam.CreateList(s, []sample.Ticket{})
	}
	var inputBytes int64
	for _, file := range r.manifest.Inputs {
		inputBytes += file.Size
	}
	buckets := min(mostBuckets, 1+inputBytes/bucketInputBytes)
	design := r.selection().design()
	blocks := beam.ParDo(s, &countFn{Dir: dir, Input: r.input, By: r.selection(), Buckets: buckets}, splits)
	shortlists := beam.ParDo(s, &issueFn{dir, design}, beam.GroupByKey(s, blocks))
	return beam.ParDo(s, &chooseFn{design}, beam.Impulse(s), beam.SideInput{Input: shortlists})
}

// A countBlock is some of a bucket's counts, or the key under which they are committed.
type countBlock struct {
	Counts []sample.Count
	Key    string
}

func init() {
	coder.Register(countBlock{}, sample.Ticket{})
	beam.RegisterDoFn(&countFn{})
	beam.RegisterDoFn(&issueFn{})
	beam.RegisterDoFn(&chooseFn{})
}

type countFn struct {
	Dir     workdir.Dir
	Input   input
	By      selection
	Buckets int64
	held    [][]sample.Count
}

func (f *countFn) StartBundle(func(int64, countBlock)) { f.held = make([][]sample.Count, f.Buckets) }

func (f *countFn) ProcessElement(ctx context.Context, split numberedSplit, emit func(int64, countBlock)) error {
	design := f.By.design()
	// The plan reads the rows again, and raises their warnings then.
	for row, err := range f.Input.rows(progress.CollectWarnings(progress.Watch(ctx, nil)), split.Split) {
		if err != nil {
			return fault.Mark(err)
		}
		if !f.By.admits(row) {
			continue
		}
		group := design.GroupOf(split.Number, row)
		bucket := group.Hash % f.Buckets
		f.held[bucket] = append(f.held[bucket], sample.Count{Group: group, Rows: 1})
		if len(f.held[bucket]) < blockRows {
			continue
		}
		key := "sample/" + rand.Text()
		if err := f.Dir.Commit(ctx, key, sample.Merge(f.held[bucket])); err != nil {
			return fault.Mark(err)
		}
		emit(bucket, countBlock{Key: key})
		f.held[bucket] = f.held[bucket][:0]
	}
	return nil
}

func (f *countFn) FinishBundle(emit func(int64, countBlock)) {
	for bucket, counts := range f.held {
		if len(counts) > 0 {
			emit(int64(bucket), countBlock{Counts: sample.Merge(counts)})
		}
	}
	f.held = nil
}

type issueFn struct {
	Dir    workdir.Dir
	Design sample.Design
}

func (f *issueFn) ProcessElement(ctx context.Context, _ int64, next func(*countBlock) bool, emit func(sample.Ticket)) error {
	var counts []sample.Count
	for block := (countBlock{}); next(&block); block = (countBlock{}) {
		if block.Key != "" {
			if err := f.Dir.Load(ctx, block.Key, &block.Counts); err != nil {
				return fault.Mark(err)
			}
		}
		counts = append(counts, block.Counts...)
	}
	for _, ticket := range f.Design.Issue(counts) {
		emit(ticket)
	}
	return nil
}

type chooseFn struct{ Design sample.Design }

func (f *chooseFn) ProcessElement(_ []byte, next func(*sample.Ticket) bool, emit func(sample.Ticket)) {
	var tickets []sample.Ticket
	for ticket := (sample.Ticket{}); next(&ticket); ticket = (sample.Ticket{}) {
		tickets = append(tickets, ticket)
	}
	for _, ticket := range f.Design.Choose(tickets) {
		emit(ticket)
	}
}

// A draw is the sample, as the plan looks rows up in it.
type draw struct {
	tickets map[sample.Place]sample.Ticket
	groups  map[sample.Group]bool
}

func readDraw(next func(*sample.Ticket) bool) *draw {
	d := &draw{map[sample.Place]sample.Ticket{}, map[sample.Group]bool{}}
	for ticket := (sample.Ticket{}); next(&ticket); ticket = (sample.Ticket{}) {
		d.tickets[ticket.Place] = ticket
		d.groups[ticket.Group] = true
	}
	return d
}

// walk gives a function that is told each row's group in turn, and finds the row's ticket if it was drawn.
func (d *draw) walk() func(sample.Group) (sample.Ticket, bool) {
	passed := map[sample.Group]int64{}
	return func(group sample.Group) (sample.Ticket, bool) {
		if !d.groups[group] {
			return sample.Ticket{}, false
		}
		ticket, drawn := d.tickets[sample.Place{Group: group, Nth: passed[group]}]
		passed[group]++
		return ticket, drawn
	}
}
