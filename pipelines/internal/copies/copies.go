// Package copies brings together the rows that have one text, to find those whose gold labels conflict and those that a training set has too.
package copies

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/bucket"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// Key is that of the result.
const Key = "copies"

// Found is what some texts come to.
type Found struct {
	Counts catalog.Copies
	// Conflicting and Shared have the row_index of the first few such rows.
	Conflicting, Shared []int64
	// Bucket orders the sums, so that they have the same bits on any runner.
	Bucket int64
}

const mostExamples = 3

func (f *Found) add(other Found) {
	f.Counts.Add(other.Counts)
	f.Conflicting = firstOf(f.Conflicting, other.Conflicting...)
	f.Shared = firstOf(f.Shared, other.Shared...)
}

func firstOf(rows []int64, more ...int64) []int64 {
	rows = append(rows, more...)
	slices.Sort(rows)
	return rows[:min(len(rows), mostExamples)]
}

// Find gives one result, or none if no row has a gold label and there is no training set. Each input is a list of lanes.
//
//	KV<string, []schemas.Prediction>…, KV<string, []schemas.Row>… → KV<string, Found>
func Find(s beam.Scope, predictions, training []beam.PCollection, buckets bucket.Params) beam.PCollection {
	s = s.Scope(Key)
	hasTraining := len(training) > 0
	var blocks []beam.PCollection
	for _, rows := range slices.Concat(predictions, training) {
		blocks = append(blocks, beam.ParDo(s, &scatterFn{Buckets: buckets, HasTraining: hasTraining}, rows))
	}
	byBucket := beam.ParDo(s, &meetFn{buckets, hasTraining}, beam.GroupByKey(s, beam.Flatten(s, blocks...)))
	return beam.ParDo(s, sum, beam.GroupByKey(s, byBucket))
}

// A record is what is needed of one row.
type record struct {
	// Like is the same for texts that differ only in case, spacing or punctuation, if there is a training set. Same is for equal ones.
	Like, Same uint64
	// Row is inTraining, or an audited row's index.
	Row int64
	// Gold stands for the gold label, and is 0 if there is none.
	Gold uint32
	// Weight is the row's, or 0.
	Weight  float32
	IsWrong bool
}

const inTraining = -1

func init() {
	coder.Register(Found{})
	beam.RegisterDoFn(&scatterFn{})
	beam.RegisterDoFn(&meetFn{})
	beam.RegisterFunction(sum)
}

type scatterFn struct {
	Buckets     bucket.Params
	HasTraining bool
	scatter     bucket.Scatter[record]
}

func (f *scatterFn) StartBundle(func(int64, bucket.Block)) { f.scatter = bucket.Scatter[record]{} }

func (f *scatterFn) ProcessElement(ctx context.Context, _ string, batch beam.V, emit func(int64, bucket.Block)) (err error) {
	add := func(context, text string, r record) {
		r.Same = seed.Hash(0, context, text)
		r.Like = r.Same
		if f.HasTraining {
			r.Like = words.RowKey(context, text)
		}
		err = cmp.Or(err, f.scatter.Add(ctx, f.Buckets, r.Like, r, emit))
	}
	switch rows := batch.(type) {
	case []schemas.Row:
		for _, row := range rows {
			add(row.Context, row.Text, record{Row: inTraining})
		}
	case []schemas.Prediction:
		for i := range rows {
			if p := &rows[i]; p.Predicted != nil && (p.Label != nil || f.HasTraining) {
				add(optional.Value(p.Context), *p.Text, recordOf(p))
			}
		}
	}
	return fault.Mark(err)
}

func recordOf(p *schemas.Prediction) record {
	r := record{Row: p.RowIndex, Weight: float32(optional.Value(p.Weight))}
	if p.Label != nil {
		r.Gold = uint32(seed.Hash(0, *p.Label)) | 1
		r.IsWrong = *p.Label != *p.Predicted
	}
	return r
}

// count adds it to some rows.
func (r record) count(to *metrics.Mass) { *to = to.Plus(metrics.MassOf(float64(r.Weight))) }

func (f *scatterFn) FinishBundle(ctx context.Context, emit func(int64, bucket.Block)) error {
	return fault.Mark(f.scatter.Flush(ctx, f.Buckets, emit))
}

type meetFn struct {
	Buckets     bucket.Params
	HasTraining bool
}

func (f *meetFn) ProcessElement(ctx context.Context, number int64, blocks func(*bucket.Block) bool) (string, Found, error) {
	records, err := bucket.Gather[record](ctx, f.Buckets, blocks)
	records = sorted(records)
	found := Found{Bucket: number}
	for alike := range runsOf(records, func(r record) uint64 { return r.Like }) {
		isShared := slices.ContainsFunc(alike, func(r record) bool { return r.Row == inTraining })
		for same := range runsOf(alike, func(r record) uint64 { return r.Same }) {
			found.addConflicts(same)
			if f.HasTraining {
				found.addOverlap(same, isShared)
			}
		}
	}
	return Key, found, fault.Mark(err)
}

// sorted first deals the records out by the top bits of their hash, which leaves only a few to compare with each other.
func sorted(records []record) []record {
	const bits = 16
	pileOf := func(r record) uint64 { return r.Like >> (64 - bits) }
	next := make([]int, 1<<bits+1)
	for _, r := range records {
		next[pileOf(r)+1]++
	}
	for pile := range 1 << bits {
		next[pile+1] += next[pile]
	}
	dealt := make([]record, len(records))
	for _, r := range records {
		dealt[next[pileOf(r)]] = r
		next[pileOf(r)]++
	}
	for pile := range runsOf(dealt, pileOf) {
		slices.SortFunc(pile, func(a, b record) int {
			return cmp.Or(cmp.Compare(a.Like, b.Like), cmp.Compare(a.Same, b.Same), cmp.Compare(a.Row, b.Row))
		})
	}
	return dealt
}

// runsOf cuts sorted records where their key changes.
func runsOf(records []record, key func(record) uint64) iter.Seq[[]record] {
	return func(yield func([]record) bool) {
		first := 0
		for next := 1; next <= len(records); next++ {
			if next < len(records) && key(records[next]) == key(records[first]) {
				continue
			}
			if !yield(records[first:next]) {
				return
			}
			first = next
		}
	}
}

// addConflicts takes the records of one text.
func (f *Found) addConflicts(same []record) {
	var first uint32
	var labelled metrics.Mass
	differs := false
	for _, r := range same {
		if r.Gold == 0 {
			continue
		}
		r.count(&labelled)
		first = cmp.Or(first, r.Gold)
		if r.Gold != first && !differs {
			differs = true
			f.Conflicting = firstOf(f.Conflicting, r.Row)
		}
	}
	f.Counts.Labelled = f.Counts.Labelled.Plus(labelled)
	if differs {
		record{}.count(&f.Counts.Texts)
		f.Counts.Conflicting = f.Counts.Conflicting.Plus(labelled)
	}
}

// addOverlap takes the records of one text, with any of the training set first.
func (f *Found) addOverlap(same []record, isShared bool) {
	for _, r := range same {
		if r.Row == inTraining {
			continue
		}
		r.count(&f.Counts.Compared)
		if !isShared {
			continue
		}
		r.count(&f.Counts.Shared)
		f.Shared = firstOf(f.Shared, r.Row)
		if same[0].Row == inTraining {
			r.count(&f.Counts.Same)
		}
		if r.Gold != 0 {
			r.count(&f.Counts.SharedLabelled)
		}
		if r.IsWrong {
			r.count(&f.Counts.SharedWrong)
		}
	}
}

func sum(key string, buckets func(*Found) bool) (_ string, all Found) {
	each := coder.Collect(buckets)
	slices.SortFunc(each, func(a, b Found) int { return cmp.Compare(a.Bucket, b.Bucket) })
	for _, found := range each {
		all.add(found)
	}
	return key, all
}
