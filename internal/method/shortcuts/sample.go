package shortcuts

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// The sample has at most so many rows and about so many bytes. A longer text or context than longestText is cut, and a kept cell likewise.
const (
	sampleRows  = 20_000
	sampleBytes = 12 << 20
	longestText = 16 << 10
	longestKept = 1 << 10
)

// A SampledRow has its place in a seeded order. Equal texts have the same one.
type SampledRow struct {
	schemas.Row
	Place uint64
}

func (r SampledRow) size() int { return len(r.Text) + len(r.Context) }

// bounded shares no memory with a long row.
func (r SampledRow) bounded() SampledRow {
	r.Text = strings.Clone(words.Cut(r.Text, longestText))
	r.Context = strings.Clone(words.Cut(r.Context, longestText))
	r.Kept = maps.Clone(r.Kept)
	for name, value := range r.Kept {
		r.Kept[name] = strings.Clone(words.Cut(value, longestKept))
	}
	return r
}

// A sampler keeps the first few different texts in that order, whatever the order in which they come.
type sampler struct {
	rows  []SampledRow
	bytes int
	// Once it isFull, no row that comes after the place last can be kept.
	isFull bool
	last   uint64
}

func (s *sampler) add(r SampledRow) {
	if s.isFull && r.Place > s.last {
		return
	}
	r = r.bounded()
	s.rows = append(s.rows, r)
	s.bytes += r.size()
	if len(s.rows) > 2*sampleRows || s.bytes > 2*sampleBytes {
		s.prune()
	}
}

func (s *sampler) kept() []SampledRow {
	s.prune()
	return s.rows
}

// prune keeps, of equal texts, the input's first.
func (s *sampler) prune() {
	slices.SortFunc(s.rows, func(a, b SampledRow) int {
		return cmp.Or(cmp.Compare(a.Place, b.Place), cmp.Compare(a.RowIndex, b.RowIndex))
	})
	s.rows = slices.CompactFunc(s.rows, func(a, b SampledRow) bool { return a.Place == b.Place })
	s.bytes = 0
	for i, r := range s.rows {
		s.bytes += r.size()
		if i+1 == sampleRows || s.bytes >= sampleBytes {
			s.rows = slices.Delete(s.rows, i+1, len(s.rows))
			s.isFull = true
			s.last = r.Place
			return
		}
	}
}
