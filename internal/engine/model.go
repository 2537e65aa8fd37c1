// Package engine runs transformer encoders on the CPU. A text's output has the
// same bits in any batch, on any number of threads and on any instruction set.
package engine

import (
	"context"
	"sync"

	"github.com/drivel-go/drivel/internal/checkpoint"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/kernel"
	"github.com/drivel-go/drivel/internal/pool"
)

// A Task says which head to put on the encoder.
type Task int

// The heads.
const (
	Classify Task = iota
	FillMask
	// Embed has no head, and gives the mean of the last hidden states.
	Embed
)

// A Sequence is a tokenised text. Its ids must be below the model's Vocabulary,
// and it must have from 1 to MaxTokens of them.
type Sequence struct {
	IDs, Types []int32
	At         int // the token whose state the head reads
}

// A Model is a set of packed weights, safe for concurrent use.
type Model struct {
	*Config
	encoder  encoder
	head     head
	averages bool
}

// Load checks the tensors against the configuration, then reads and packs them.
func Load(ctx context.Context, c *Config, tensors map[string]checkpoint.Tensor, task Task) (*Model, error) {
	if _, err := kernel.Active(); err != nil {
		return nil, fault.Invalid("%w", err)
	}
	f := families[c.ModelType]
	w := weights{Config: c, loader: &loader{family: f, tensors: tensors}}
	m := &Model{Config: c, encoder: f.encoder(w.body())}
	if w.err != nil {
		return nil, w.err
	}
	if m.averages = task == Embed || task == Classify && f.averages != nil && f.averages(c); task != Embed {
		m.head = f.heads[task](w)
	}
	if w.missing {
		return nil, c.noHead(task)
	} else if w.err != nil {
		return nil, w.err
	}
	return m, w.read(ctx)
}

// Outputs is the length of each text's output.
func (m *Model) Outputs() int {
	if len(m.head) == 0 {
		return m.Hidden
	}
	return m.head[len(m.head)-1].outputs
}

// MaxTokens is the longest sequence that the model reads.
func (m *Model) MaxTokens() int {
	if unused := families[m.ModelType].unusedPositions; unused != nil {
		return m.Positions - unused(m.Config)
	}
	return m.Positions
}

// Operations is about how many floating-point operations one token costs.
func (m *Model) Operations() float64 {
	return 2 * (float64(m.Layers) - 0.8) * float64(m.Hidden) * float64(4*m.Hidden+2*m.Inner)
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Run hands each text's output to use, which is called from several goroutines
// and may overwrite the slice but not keep it.
func (m *Model) Run(ctx context.Context, texts []Sequence, use func(i int, output []float32)) error {
	cuts := slabs(texts, pool.Size())
	return pool.Each(ctx, len(cuts)-1, func(n int) error {
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		batch := texts[cuts[n]:cuts[n+1]]
		out := m.encoder.forward(s, batch, m.averages)
		if m.averages {
			out = means(&s.wanted, out, batch)
		}
		out = m.head.forward(s, out)
		for i := range out.Rows() {
			use(cuts[n]+i, out.Row(i))
		}
		return nil
	})
}

// A slab of texts goes through every layer on one core, so cores never wait on
// each other. Large slabs share the cost of streaming the weights from memory.
const (
	largestSlab  = 192
	smallestSlab = 48
)

// slabs returns the indexes at which to cut texts, from 0 to its length.
func slabs(texts []Sequence, cores int) []int {
	left := tokens(texts)
	count := (left + largestSlab - 1) / largestSlab
	count = min((count+cores-1)/cores*cores, max(1, left/smallestSlab))
	cuts, size := []int{0}, 0
	for i, text := range texts {
		size += len(text.IDs)
		if size*count >= left || i == len(texts)-1 {
			cuts = append(cuts, i+1)
			left, size, count = left-size, 0, max(1, count-1)
		}
	}
	return cuts
}
