package engine

import (
	"sync"

	"github.com/drivel-go/drivel/internal/inference/kernel"
)

// A place is all that a token's first hidden state depends on.
type place struct{ id, kind, position int32 }

// A memo keeps the first layer's queries, keys and values by place. An audit's
// texts are near-copies of each other, so most places come up again and again.
type memo [memoSlots]struct {
	sync.Mutex
	place
	rows []float32 // nil until used
}

// memoSlots take 38 MB for a model 768 wide.
const (
	memoBits  = 12
	memoSlots = 1 << memoBits
)

func (p place) slot() uint32 {
	return (uint32(p.id)*0x9e3779b1 + uint32(p.position)*0x85ebca6b + uint32(p.kind)*0xc2b2ae35) >> (32 - memoBits)
}

// remember is for a first layer. In int8, fetching a row from the memo costs about as much as working it out.
func (a *attention) remember() {
	if !a.quantized {
		a.memo = new(memo)
	}
}

// project gives the queries, keys and values of x, whose places are in s. It computes only those that it lacks.
func (m *memo) project(s *scratch, a *attention, x kernel.Matrix) (q, k, v kernel.Matrix) {
	n := x.Cols()
	all := [3]kernel.Matrix{s.query.Resize(x.Rows(), n), s.key.Resize(x.Rows(), n), s.value.Resize(x.Rows(), n)}
	s.missing = s.missing[:0]
	for i, p := range s.places {
		slot := &m[p.slot()]
		slot.Lock()
		if slot.rows != nil && slot.place == p {
			for j, to := range all {
				copy(to.Row(i), slot.rows[j*n:])
			}
		} else {
			s.missing = append(s.missing, i)
		}
		slot.Unlock()
	}
	unknown := s.normal.Resize(len(s.missing), n)
	for row, i := range s.missing {
		copy(unknown.Row(row), x.Row(i))
	}
	found := [3]kernel.Matrix{a.query.forward(s, &s.mixed, unknown), a.key.forward(s, &s.middle, unknown), a.value.forward(s, &s.inner, unknown)}
	for row, i := range s.missing {
		slot := &m[s.places[i].slot()]
		slot.Lock()
		if slot.place = s.places[i]; slot.rows == nil {
			slot.rows = make([]float32, 3*n)
		}
		for j, from := range found {
			copy(all[j].Row(i), from.Row(row))
			copy(slot.rows[j*n:], from.Row(row))
		}
		slot.Unlock()
	}
	return all[0], all[1], all[2]
}
