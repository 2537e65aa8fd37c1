package shortcuts

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/coder"
	method "github.com/drivel-go/drivel/internal/method/shortcuts"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Candidates are the words and phrases to try, with a sample of the rows.
type Candidates struct{ box[method.Candidates] }

// Count is the second pass, over the same rows. It counts those that hold each nominee, and keeps the nominees that the budget has room for.
//
//	KV<string, []schemas.Row>, KV<string, Nominees> → KV<string, Candidates>
func Count(s beam.Scope, rows, nominees beam.PCollection, p Params) (beam.PCollection, error) {
	if err := p.check(element.Require[schemas.Row]("shortcuts", rows), element.RequireKeyed[Nominees]("shortcuts", nominees)); err != nil {
		return beam.PCollection{}, err
	}
	s = s.Scope("count")
	parts := beam.ParDo(s, &countFn{}, rows, beam.SideInput{Input: beam.ParDo(s, withoutRows, nominees)})
	merged := beam.ParDo(s, mergeCounts, beam.GroupByKey(s, parts))
	return beam.ParDo(s, &chooseFn{p.settings()}, nominees, beam.SideInput{Input: merged}), nil
}

func init() {
	coder.RegisterLarge(someCounts{}, Candidates{})
	beam.RegisterFunction(withoutRows)
	beam.RegisterDoFn(&countFn{})
	beam.RegisterFunction(mergeCounts)
	beam.RegisterDoFn(&chooseFn{})
}

func withoutRows(_ string, n Nominees) Nominees {
	n.value.Rows = nil
	return n
}

// someCounts are by the nominees' places.
type someCounts struct{ Of map[int]method.Count }

// A countFn gives each merger its share of a bundle's counts.
type countFn struct {
	counter *method.Counter
	counts  []method.Count
}

func (f *countFn) StartBundle(func(*Nominees) bool, func(int, someCounts)) { f.counts = nil }

func (f *countFn) ProcessElement(_ string, rows []schemas.Row, nominees func(*Nominees) bool, _ func(int, someCounts)) {
	if f.counter == nil {
		f.counter = method.NewCounter(coder.Collect(nominees)[0].value)
	}
	if f.counts == nil {
		f.counts = f.counter.NewCounts()
	}
	for _, row := range rows {
		f.counter.Add(f.counts, row)
	}
}

func (f *countFn) FinishBundle(_ func(*Nominees) bool, emit func(int, someCounts)) {
	for merger := range mergers {
		share := someCounts{map[int]method.Count{}}
		for i := merger; i < len(f.counts); i += mergers {
			if f.counts[i].Rows > 0 {
				share.Of[i] = f.counts[i]
			}
		}
		emit(merger, share)
	}
	f.counts = nil
}

func mergeCounts(_ int, next func(*someCounts) bool) someCounts {
	all := someCounts{map[int]method.Count{}}
	for part := (someCounts{}); next(&part); part = (someCounts{}) {
		for i, count := range part.Of {
			count.Merge(all.Of[i])
			all.Of[i] = count
		}
	}
	return all
}

type chooseFn struct{ Settings method.Settings }

func (f *chooseFn) ProcessElement(_ string, n Nominees, next func(*someCounts) bool) (string, Candidates) {
	counts := n.value.NewCounts()
	for _, share := range coder.Collect(next) {
		for i, count := range share.Of {
			counts[i] = count
		}
	}
	return "candidates", Candidates{boxed(f.Settings.Choose(n.value, counts))}
}
