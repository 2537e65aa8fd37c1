package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/drivel-go/drivel/internal/pool"
)

// A slab of texts goes through every layer on one core, so cores never wait on
// each other. Large slabs share the cost of streaming the weights from memory.
const (
	largestSlab  = 192
	smallestSlab = 48
)

// A piece is some of one call's texts.
type piece struct {
	texts  []Sequence
	first  int
	tokens int
	call   *call
}

type call struct {
	use     func(i int, output []float32)
	pending sync.WaitGroup
}

// A queue holds the pieces that wait for a core. A search asks about a text or
// two at a time, so a core that comes free fills its slab from several calls.
type queue struct {
	sync.Mutex
	waiting []*piece
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Run hands each text's output to use, which is called from several goroutines
// and may overwrite the slice but not keep it.
func (m *Model) Run(ctx context.Context, texts []Sequence, use func(i int, output []float32)) error {
	c := &call{use: use}
	pieces := cut(texts, pool.Size(), c)
	c.pending.Add(len(pieces))
	m.queue.Lock()
	m.queue.waiting = append(m.queue.waiting, pieces...)
	m.queue.Unlock()
	err := pool.Each(ctx, len(pieces), func(n int) error {
		if slab := m.queue.take(pieces[n], largestSlab); slab != nil {
			m.runSlab(slab)
		}
		return nil
	})
	for i := 0; err != nil && i < len(pieces); i++ {
		c.pending.Add(-len(m.queue.take(pieces[i], 0)))
	}
	c.pending.Wait()
	return err
}

// take removes own, unless another core has, and pieces of other calls that fit beside it.
func (q *queue) take(own *piece, room int) []*piece {
	q.Lock()
	defer q.Unlock()
	if !slices.Contains(q.waiting, own) {
		return nil
	}
	var others int
	for _, p := range q.waiting {
		others += p.tokens
	}
	// Leave the other cores their share.
	slab, room := []*piece{own}, min(room, others/pool.Size()+smallestSlab)-own.tokens
	q.waiting = slices.DeleteFunc(q.waiting, func(p *piece) bool {
		if p.call == own.call || p.tokens > room {
			return p == own
		}
		slab, room = append(slab, p), room-p.tokens
		return true
	})
	return slab
}

func (m *Model) runSlab(slab []*piece) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.batch = s.batch[:0]
	for _, p := range slab {
		s.batch = append(s.batch, p.texts...)
	}
	out, row := m.forward(s, s.batch), 0
	for _, p := range slab {
		for i := range p.texts {
			p.call.use(p.first+i, out.Row(row))
			row++
		}
		p.call.pending.Done()
	}
}

// cut makes about equal pieces, as many for each core.
func cut(texts []Sequence, cores int, c *call) (pieces []*piece) {
	left := tokens(texts)
	count := (left + largestSlab - 1) / largestSlab
	count = min((count+cores-1)/cores*cores, max(1, left/smallestSlab))
	first, size := 0, 0
	for i, text := range texts {
		size += len(text.IDs)
		if size*count >= left || i == len(texts)-1 {
			pieces = append(pieces, &piece{texts[first : i+1], first, size, c})
			first, left, size, count = i+1, left-size, 0, max(1, count-1)
		}
	}
	return pieces
}
