package choose

import (
	"cmp"
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/bucket"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/sample"
	"github.com/drivel-go/drivel/schemas"
)

const ticketsKey = "tickets"

// Draw commits the tickets of the sample, and gives their key. Equal rows must meet to be counted, so their hashes go into buckets.
//
//	KV<string, []schemas.Row> → string
func (f Filter) Draw(s beam.Scope, rows beam.PCollection, buckets bucket.Params) beam.PCollection {
	blocks := beam.ParDo(s, &countFn{Filter: f, Buckets: buckets}, rows)
	shortlists := beam.ParDo(s, &issueFn{f, buckets}, beam.GroupByKey(s, blocks))
	return beam.ParDo(s, &chooseFn{f, buckets}, beam.Impulse(s), beam.SideInput{Input: shortlists})
}

func init() {
	beam.RegisterDoFn(&countFn{})
	beam.RegisterDoFn(&issueFn{})
	beam.RegisterDoFn(&chooseFn{})
}

type countFn struct {
	Filter  Filter
	Buckets bucket.Params
	scatter bucket.Scatter[sample.Count]
}

func (f *countFn) StartBundle(func(int64, bucket.Block)) { f.scatter = bucket.Scatter[sample.Count]{} }

func (f *countFn) ProcessElement(ctx context.Context, split string, rows []schemas.Row, emit func(int64, bucket.Block)) error {
	rows, err := f.Filter.eligible(ctx, rows)
	design, errOfDesign := f.Filter.design(ctx)
	err = cmp.Or(err, errOfDesign)
	for i := 0; err == nil && i < len(rows); i++ {
		group := design.GroupOf(split, rows[i])
		err = f.scatter.Add(ctx, f.Buckets, uint64(group.Hash), sample.Count{Group: group, Rows: 1}, emit)
	}
	return fault.Mark(err)
}

func (f *countFn) FinishBundle(ctx context.Context, emit func(int64, bucket.Block)) error {
	return fault.Mark(f.scatter.Flush(ctx, f.Buckets, emit))
}

type issueFn struct {
	Filter  Filter
	Buckets bucket.Params
}

func (f *issueFn) ProcessElement(ctx context.Context, _ int64, blocks func(*bucket.Block) bool) (bucket.Block, error) {
	counts, err := bucket.Gather[sample.Count](ctx, f.Buckets, blocks)
	if err != nil {
		return bucket.Block{}, fault.Mark(err)
	}
	design, err := f.Filter.design(ctx)
	if err != nil {
		return bucket.Block{}, fault.Mark(err)
	}
	queue, err := bucket.BlockOf(ctx, f.Buckets, []sample.Queue{design.Issue(counts)})
	return queue, fault.Mark(err)
}

type chooseFn struct {
	Filter  Filter
	Buckets bucket.Params
}

func (f *chooseFn) ProcessElement(ctx context.Context, _ []byte, queues func(*bucket.Block) bool) (string, error) {
	design, err := f.Filter.design(ctx)
	if err != nil {
		return ticketsKey, fault.Mark(err)
	}
	var all sample.Queue
	for block := (bucket.Block{}); queues(&block); block = (bucket.Block{}) {
		one, err := bucket.Records[sample.Queue](ctx, f.Buckets, block)
		if err != nil {
			return ticketsKey, fault.Mark(err)
		}
		design.Join(&all, one[0])
	}
	return ticketsKey, fault.Mark(f.Filter.Dir.Commit(ctx, ticketsKey, design.Choose(all)))
}
