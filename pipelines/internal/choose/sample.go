package choose

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/sample"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/schemas"
)

const ticketsKey = "tickets"

// Equal rows must meet to be counted, so rows' hashes are shuffled into buckets.
const (
	bucketInputBytes = 16 << 20
	MostBuckets      = 256
	// BlockRows are counted before they are put away in the run's folder, since Prism holds a shuffle in memory.
	BlockRows = 1 << 14
)

// Draw commits the tickets of the sample, and gives their key. The list of the rows' splits lies in the folder splits.
//
//	KV<string, []schemas.Row> → string
func (f Filter) Draw(s beam.Scope, rows beam.PCollection, splits workdir.Dir) beam.PCollection {
	blocks := beam.ParDo(s, &countFn{Filter: f, Splits: splits}, rows)
	shortlists := beam.ParDo(s, &issueFn{f}, beam.GroupByKey(s, blocks))
	return beam.ParDo(s, &chooseFn{f}, beam.Impulse(s), beam.SideInput{Input: shortlists})
}

func BlocksFolder(bucket int64) string { return fmt.Sprint("sample/", bucket) }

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
	Filter Filter
	// Splits has their list, whose size in bytes decides the number of buckets.
	Splits  workdir.Dir
	buckets int64
	held    map[int64][]sample.Count
}

func (f *countFn) StartBundle(func(int64, countBlock)) { f.held = map[int64][]sample.Count{} }

func (f *countFn) ProcessElement(ctx context.Context, split string, rows []schemas.Row, emit func(int64, countBlock)) error {
	return fault.Mark(f.count(ctx, split, rows, emit))
}

func (f *countFn) count(ctx context.Context, split string, rows []schemas.Row, emit func(int64, countBlock)) error {
	rows, err := f.Filter.eligible(ctx, rows)
	if err != nil {
		return err
	}
	if f.buckets == 0 {
		if f.buckets, err = countBuckets(ctx, f.Splits); err != nil {
			return err
		}
	}
	design := f.Filter.Selection.design()
	for _, row := range rows {
		group := design.GroupOf(split, row)
		bucket := group.Hash % f.buckets
		f.held[bucket] = append(f.held[bucket], sample.Count{Group: group, Rows: 1})
		if len(f.held[bucket]) < BlockRows {
			continue
		}
		key := BlocksFolder(bucket) + "/" + rand.Text()
		if err := f.Filter.Dir.Commit(ctx, key, sample.Merge(f.held[bucket])); err != nil {
			return err
		}
		emit(bucket, countBlock{Key: key})
		f.held[bucket] = f.held[bucket][:0]
	}
	return nil
}

func countBuckets(ctx context.Context, dir workdir.Dir) (int64, error) {
	var splits []dataset.Split
	err := dir.Load(ctx, workdir.Splits, &splits)
	var size int64
	for _, s := range splits {
		if s.From == 0 && s.Start == 0 {
			size += s.Size
		}
	}
	return min(MostBuckets, 1+size/bucketInputBytes), err
}

func (f *countFn) FinishBundle(emit func(int64, countBlock)) {
	for bucket, counts := range f.held {
		emit(bucket, countBlock{Counts: sample.Merge(counts)})
	}
	f.held = nil
}

type issueFn struct{ Filter Filter }

func (f *issueFn) ProcessElement(ctx context.Context, _ int64, blocks func(*countBlock) bool, emit func(sample.Ticket)) error {
	var counts []sample.Count
	for _, block := range coder.Collect(blocks) {
		if block.Key != "" {
			if err := f.Filter.Dir.Load(ctx, block.Key, &block.Counts); err != nil {
				return fault.Mark(err)
			}
		}
		counts = append(counts, block.Counts...)
	}
	for _, ticket := range f.Filter.Selection.design().Issue(counts) {
		emit(ticket)
	}
	return nil
}

type chooseFn struct{ Filter Filter }

func (f *chooseFn) ProcessElement(ctx context.Context, _ []byte, shortlisted func(*sample.Ticket) bool) (string, error) {
	tickets := f.Filter.Selection.design().Choose(coder.Collect(shortlisted))
	return ticketsKey, fault.Mark(f.Filter.Dir.Commit(ctx, ticketsKey, tickets))
}
