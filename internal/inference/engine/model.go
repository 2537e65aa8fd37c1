// Package engine runs transformer encoders on the CPU. A text's output has the
// same bits in any batch, on any number of threads and on any instruction set.
package engine

import (
	"context"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/checkpoint"
	"github.com/drivel-go/drivel/internal/inference/kernel"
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
	queue    queue
	head     head
	averages bool
}

// MissingHead is the error for a checkpoint that lacks a tensor of the task's head.
type MissingHead struct {
	Tensor string
	error
}

func (m MissingHead) Unwrap() error { return m.error }

// Load checks the tensors against the configuration, then reads and packs them.
// If quantized, the products of the encoder's layers are of bytes, and all else stays fp32.
func Load(ctx context.Context, c *Config, tensors map[string]checkpoint.Tensor, task Task, quantized bool) (*Model, error) {
	if _, err := kernel.Active(); err != nil {
		return nil, fault.Invalid("%w", err)
	}
	f := families[c.ModelType]
	w := weights{Config: c, loader: &loader{family: f, tensors: tensors, declared: map[string]bool{}}}
	m := &Model{Config: c, averages: task == Embed || task == Classify && f.averages != nil && f.averages(c)}
	body := w.body()
	body.quantized, body.whole = quantized, m.averages
	m.encoder = f.encoder(body)
	if w.err != nil {
		return nil, w.err
	}
	if name := body.layerBeyond(); name != "" {
		return nil, fault.Invalid("%s has the tensor %s, but config.json says that there are %d layers", tensors[name].File, name, c.Layers)
	}
	if head := f.heads[task]; head != nil {
		m.head = head(w)
	}
	switch {
	case w.missing != "":
		return nil, MissingHead{w.missing, c.noHead(task)}
	case w.err != nil:
		return nil, w.err
	case task == Classify:
		if err := w.checkUnused(); err != nil {
			return nil, err
		}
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
	return 2 * (float64(m.Layers) - 0.95) * float64(m.Hidden) * float64(4*m.Hidden+2*m.Inner)
}

func (m *Model) forward(s *scratch, batch []Sequence) kernel.Matrix {
	out := m.encoder.forward(s, batch, m.averages)
	if m.averages {
		out = means(&s.wanted, out, batch)
	}
	return m.head.forward(s, out)
}
