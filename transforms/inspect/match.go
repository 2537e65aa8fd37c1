package inspect

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/bucket"
	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	method "github.com/drivel-go/drivel/internal/method/inspect"
	"github.com/drivel-go/drivel/internal/method/nearcopy"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/schemas"
)

// Match links each row to the first of its near-copies, and to the first in another dataset, if there is one. Each list is of the
// parts of one dataset, in which no two rows have one RowIndex. It shuffles about 20 times their text. It gives one string when it has finished.
//
//	KV<string, []schemas.Row>…, KV<string, []schemas.Row>… → string
func Match(s beam.Scope, p Params, rows, others []beam.PCollection) (beam.PCollection, error) {
	if err := p.check(slices.Concat(rows, others)...); err != nil {
		return beam.PCollection{}, err
	}
	s = s.Scope("match")
	var entries, links []beam.PCollection
	sizes := []beam.PCollection{beam.ParDo(s, noMatches, beam.Impulse(s))}
	for _, lane := range others {
		sizes = append(sizes, beam.ParDo(s, countOthers, lane))
	}
	for i, lane := range slices.Concat(rows, others) {
		byKey, byRow := beam.ParDo2(s, &sketchFn{Params: p, IsOther: i >= len(rows)}, lane)
		entries, links = append(entries, byKey), append(links, byRow)
	}
	links = append(links, beam.ParDo(s, &meetFn{Params: p}, beam.GroupByKey(s, beam.Flatten(s, entries...))))
	pages := beam.ParDo(s, &pageFn{p}, beam.GroupByKey(s, beam.Flatten(s, links...)))
	return beam.Reshuffle(s, beam.ParDo(s, &sumUpFn{p}, beam.GroupByKey(s, beam.Flatten(s, append(sizes, pages)...)))), nil
}

// entryBuckets hold about 16 MB each, until there are 4,096 of them. A scatter holds about 100 MB of entries.
func (p Params) entryBuckets() bucket.Params {
	const bucketBytes, mostBits, heldBytes, entryOverhead = 16 << 20, 12, 100 << 20, 48
	entryBytes := entryOverhead + p.Bytes/p.Rows/3
	all := nearcopy.KeysEach * entryBytes * p.Rows * (p.Bytes + p.OtherBytes + 1) / (p.Bytes + 1)
	buckets := p.buckets(min(mostBits, bits.Len64(uint64(all/bucketBytes))))
	// A row's entries share its sketch.
	buckets.Held = int(heldBytes / (entryOverhead + entryBytes/nearcopy.KeysEach))
	return buckets
}

func (p Params) buckets(bits int) bucket.Params {
	buckets := bucket.Params{Bits: bits}
	if p.Spill {
		buckets.Spill = p.shelf()
	}
	return buckets
}

func init() {
	beam.RegisterDoFn(&sketchFn{})
	beam.RegisterDoFn(&meetFn{})
	beam.RegisterDoFn(&pageFn{})
	beam.RegisterDoFn(&sumUpFn{})
	beam.RegisterFunction(noMatches)
	beam.RegisterFunction(countOthers)
	coder.Register(Matched{})
}

// hashOfLabel is 0 only for none.
func hashOfLabel(label string) uint32 {
	if label == "" {
		return 0
	}
	return uint32(seed.Hash(0, label)) | 1
}

type emitBlock = func(int64, bucket.Block)

type sketchFn struct {
	Params
	IsOther bool
	scatter bucket.Scatter[nearcopy.Entry]
	links   linkScatter
}

func (f *sketchFn) StartBundle(_, _ emitBlock) {
	f.scatter, f.links = bucket.Scatter[nearcopy.Entry]{}, linkScatter{}
}

// ProcessElement sends only the first of a batch's equal rows to meet others, so that a million copies of a text make no hot key.
func (f *sketchFn) ProcessElement(ctx context.Context, _ string, rows []schemas.Row, byKey, byRow emitBlock) (err error) {
	var sketcher nearcopy.Sketcher
	firsts, buckets := make(map[uint64]*schemas.Row, len(rows)), f.entryBuckets()
	for i := 0; i < len(rows) && err == nil; i++ {
		row := &rows[i]
		if !method.IsUsable(row) {
			continue
		}
		sketch, keys := sketcher.Of(row.Context, row.Text)
		if first := firsts[sketch.Letters()]; first != nil && pageOf(first.RowIndex, f.IsOther) == pageOf(row.RowIndex, f.IsOther) {
			same := nearcopy.Link{From: row.RowIndex, To: first.RowIndex, FromOther: f.IsOther, ToOther: f.IsOther, Label: hashOfLabel(first.Label), IsSame: true}
			err = f.links.add(ctx, f.Params, same, byRow)
			continue
		}
		firsts[sketch.Letters()] = row
		entry := nearcopy.Entry{Row: row.RowIndex, IsOther: f.IsOther, Label: hashOfLabel(row.Label), Sketch: sketch}
		for _, entry.Key = range keys {
			err = cmp.Or(err, f.scatter.Add(ctx, buckets, entry.Key, entry, byKey))
		}
	}
	return fault.Mark(cmp.Or(err, ctx.Err()))
}

func (f *sketchFn) FinishBundle(ctx context.Context, byKey, byRow emitBlock) error {
	return fault.Mark(cmp.Or(f.scatter.Flush(ctx, f.entryBuckets(), byKey), f.links.flush(ctx, f.Params, byRow)))
}

type meetFn struct {
	Params
	links linkScatter
}

func (f *meetFn) StartBundle(emitBlock) { f.links = linkScatter{} }

func (f *meetFn) ProcessElement(ctx context.Context, _ int64, blocks func(*bucket.Block) bool, emit emitBlock) error {
	entries, err := bucket.Gather[nearcopy.Entry](ctx, f.entryBuckets(), blocks)
	nearcopy.Meet(entries, func(l nearcopy.Link) {
		if err == nil {
			err = f.links.add(ctx, f.Params, l, emit)
		}
	})
	return fault.Mark(cmp.Or(err, ctx.Err()))
}

func (f *meetFn) FinishBundle(ctx context.Context, emit emitBlock) error {
	return fault.Mark(f.links.flush(ctx, f.Params, emit))
}

// A linkScatter holds links by their pages, until it has many.
type linkScatter struct {
	byPage map[int64][]nearcopy.Link
	held   int
}

func (s *linkScatter) add(ctx context.Context, p Params, l nearcopy.Link, emit emitBlock) error {
	if s.byPage == nil {
		s.byPage = map[int64][]nearcopy.Link{}
	}
	page := pageOf(l.From, l.FromOther)
	s.byPage[page] = append(s.byPage[page], l)
	const mostHeld = 1 << 20
	if s.held++; s.held < mostHeld {
		return nil
	}
	return s.flush(ctx, p, emit)
}

func (s *linkScatter) flush(ctx context.Context, p Params, emit emitBlock) error {
	for page, links := range s.byPage {
		block, err := bucket.BlockOf(ctx, p.buckets(0), nearcopy.First(links))
		if err != nil {
			return err
		}
		emit(page, block)
	}
	*s = linkScatter{}
	return nil
}

type pageFn struct{ Params }

func (f *pageFn) ProcessElement(ctx context.Context, page int64, blocks func(*bucket.Block) bool) (string, Matched, error) {
	part := Matched{Pages: []int64{page}}
	links, err := bucket.Gather[nearcopy.Link](ctx, f.buckets(0), blocks)
	if err != nil {
		return MatchesFile, part, fault.Mark(err)
	}
	matches := nearcopy.Settle(links)
	for _, m := range matches {
		if m.Other != nearcopy.None && page == pageOf(m.Row, true) {
			part.SharedOthers++
		}
	}
	return MatchesFile, part, fault.Mark(f.shelf().Put(ctx, pageFile(page), matches))
}

func noMatches(_ []byte) (string, Matched) { return MatchesFile, Matched{} }

func countOthers(_ string, rows []schemas.Row) (_ string, part Matched) {
	for i := range rows {
		if method.IsUsable(&rows[i]) {
			part.Others++
		} else {
			part.UnusableOthers++
		}
	}
	return MatchesFile, part
}

type sumUpFn struct{ Params }

func (f *sumUpFn) ProcessElement(ctx context.Context, _ string, parts func(*Matched) bool) (string, error) {
	var all Matched
	for _, part := range coder.Collect(parts) {
		all.Pages = append(all.Pages, part.Pages...)
		all.Others += part.Others
		all.SharedOthers += part.SharedOthers
		all.UnusableOthers += part.UnusableOthers
	}
	slices.Sort(all.Pages)
	return MatchesFile, fault.Mark(f.shelf().Put(ctx, MatchesFile, all))
}
