package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/checkpoint"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/kernel"
	"github.com/drivel-go/drivel/internal/pool"
)

// weights lets an architecture declare its tensors by name and shape, with no
// loading code. Nothing is read until every declaration has been checked.
type weights struct {
	*Config
	*loader
	prefix string
}

type loader struct {
	family  string // the prefix of the encoder's tensors
	tensors map[string]checkpoint.Tensor
	reads   []func() error
	err     error // the first bad declaration
	missing bool  // whether that was of an absent tensor
}

// in descends into a module.
func (w weights) in(format string, args ...any) weights {
	w.prefix += fmt.Sprintf(format, args...) + "."
	return w
}

const wordEmbeddings = "embeddings.word_embeddings.weight"

// body is the encoder's module, which holds the pooler of some heads.
func (w weights) body() weights {
	if inside := w.in("%s", w.family); inside.has(wordEmbeddings) {
		return inside
	}
	return w
}

func (w weights) has(name string) bool {
	_, ok := w.tensors[w.prefix+name]
	return ok
}

// outputs is the number of rows of a layer whose size the configuration may not give.
func (w weights) outputs(name string) int {
	if shape := w.tensors[w.prefix+name+".weight"].Shape; len(shape) == 2 {
		return shape[0]
	}
	return 0
}

func (w weights) declare(name string, use func([]float32), shape ...int) {
	name = w.prefix + name
	t, ok := w.tensors[name]
	switch {
	case w.err != nil:
	case !ok:
		w.err, w.missing = fault.Invalid("its weights lack the tensor %s", name), true
	case !slices.Equal(t.Shape, shape):
		w.err = fault.Invalid("%s: tensor %s has the shape %v, but config.json implies %v", t.File, name, t.Shape, shape)
	default:
		w.reads = append(w.reads, func() error {
			values, err := t.Read()
			if err != nil {
				return fault.Invalid("%s: tensor %s: %w", t.File, name, err)
			}
			use(values)
			return nil
		})
	}
}

func (l *loader) read(ctx context.Context) error {
	return pool.Each(ctx, len(l.reads), func(i int) error { return l.reads[i]() })
}

func (w weights) linear(name string, in, out int) *linear {
	return w.linearOf(name+".weight", name+".bias", in, out)
}

// linearOf takes its tensors' whole names. An empty bias is none.
func (w weights) linearOf(weight, bias string, in, out int) *linear {
	l := new(linear)
	w.declare(weight, func(v []float32) { l.weight.PackTransposed(kernel.View(v, out, in)) }, out, in)
	if bias != "" {
		w.declare(bias, func(v []float32) { l.bias = kernel.Bias(v) }, out)
	}
	return l
}

// decoder is a masked LM's last layer. One that is tied to the embeddings has no weights of its own.
func (w weights) decoder(name, bias string, size int) dense {
	weight := name + ".weight"
	if !w.has(weight) {
		weight = w.body().prefix + wordEmbeddings
	}
	if w.has(name + ".bias") {
		bias = name + ".bias"
	}
	return layerThen(w.linearOf(weight, bias, size, w.Vocabulary))
}

func (w weights) norm(name string, size int) *norm {
	n := &norm{epsilon: w.Epsilon}
	gain, bias := name+".weight", name+".bias"
	if w.has(name + ".gamma") { // checkpoints converted from TensorFlow
		gain, bias = name+".gamma", name+".beta"
	}
	w.declare(gain, func(v []float32) { n.gain = v }, size)
	w.declare(bias, func(v []float32) { n.bias = v }, size)
	return n
}

func (w weights) table(name string, rows, cols int) *kernel.Matrix {
	m := new(kernel.Matrix)
	w.declare(name+".weight", func(v []float32) { *m = kernel.View(v, rows, cols) }, rows, cols)
	return m
}

// stack declares the layers, and stops at a bad one, however many the configuration claims.
func stack[L any](w weights, layer func(i int) L) []L {
	var layers []L
	for i := 0; i < w.Layers && w.err == nil; i++ {
		layers = append(layers, layer(i))
	}
	return layers
}
