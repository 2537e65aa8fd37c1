package engine

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/checkpoint"
	"github.com/drivel-go/drivel/internal/inference/kernel"
	"github.com/drivel-go/drivel/internal/pool"
)

// weights lets an architecture declare its tensors by name and shape, with no
// loading code. Nothing is read until every declaration has been checked.
type weights struct {
	*Config
	*loader
	prefix    string
	quantized bool
	// whole says that every token's last state is read. last is set within the last layer.
	whole, last bool
}

type loader struct {
	family   family
	derived  []func()
	tensors  map[string]checkpoint.Tensor
	declared map[string]bool
	reads    []func() error
	err      error  // the first bad declaration
	missing  string // its tensor, if that is absent
}

// in descends into a module.
func (w weights) in(format string, args ...any) weights {
	w.prefix += fmt.Sprintf(format, args...) + "."
	return w
}

func (w weights) wordEmbeddings() string {
	if name := "embeddings.tok_embeddings.weight"; w.has(name) {
		return name
	}
	return "embeddings.word_embeddings.weight"
}

// body is the encoder's module, which holds the pooler of some heads.
func (w weights) body() weights {
	if inside := w.in("%s", w.family.prefix); inside.has(inside.wordEmbeddings()) {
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
	w.declared[name] = true
	t, ok := w.tensors[name]
	switch {
	case w.err != nil:
	case !ok:
		w.missing = name
		w.err = fault.Invalid("%s lacks the tensor %s, which config.json implies", w.files(), name)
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

func (l *loader) files() string {
	names := map[string]bool{}
	for _, t := range l.tensors {
		names[t.File] = true
	}
	if len(names) != 1 {
		return "the checkpoint"
	}
	return list(names)
}

func (l *loader) read(ctx context.Context) error {
	if err := pool.Each(ctx, len(l.reads), func(i int) error { return l.reads[i]() }); err != nil {
		return err
	}
	for _, derive := range l.derived {
		derive()
	}
	return nil
}

// afterwards has derive run, in its turn, once every tensor has been read.
func (l *loader) afterwards(derive func()) { l.derived = append(l.derived, derive) }

// declareBias is declare for a bias, which some families leave out.
func (w weights) declareBias(name string, use func([]float32), size int) {
	if w.has(name) || !w.family.optionalBiases {
		w.declare(name, use, size)
	}
}

func (w weights) linear(name string, in, out int) *linear {
	return w.fused(name, in, out, 1)[0]
}

// fused is several layers that were saved as one.
func (w weights) fused(name string, in, out, count int) []*linear {
	return w.linears(name+".weight", name+".bias", in, out, count)
}

func (w weights) linears(weight, bias string, in, out, count int) []*linear {
	layers := make([]*linear, count)
	for i := range layers {
		layers[i] = &linear{outputs: out}
	}
	w.declare(weight, func(v []float32) {
		for i, l := range layers {
			l.setWeight(kernel.View(v[i*out*in:], out, in), w.quantized)
		}
	}, count*out, in)
	w.declareBias(bias, func(v []float32) {
		for i, l := range layers {
			l.bias = kernel.Bias(v[i*out:][:out])
		}
	}, count*out)
	return layers
}

// decoder is a masked LM's last layer. One that is tied to the embeddings has no weights of its own.
func (w weights) decoder(name, bias string, size int) dense {
	weight := name + ".weight"
	if !w.has(weight) {
		weight = w.body().prefix + w.body().wordEmbeddings()
	}
	if w.has(name + ".bias") {
		bias = name + ".bias"
	}
	return layerThen(w.linears(weight, bias, size, w.Vocabulary, 1)[0])
}

func (w weights) norm(name string, size int) *norm {
	n := &norm{epsilon: w.Epsilon}
	gain, bias := name+".weight", name+".bias"
	if w.has(name + ".gamma") { // checkpoints converted from TensorFlow
		gain, bias = name+".gamma", name+".beta"
	}
	w.declare(gain, func(v []float32) { n.gain = v }, size)
	w.declareBias(bias, func(v []float32) { n.bias = v }, size)
	w.afterwards(func() {
		if n.bias == nil {
			n.bias = make([]float32, size)
		}
	})
	return n
}

func (w weights) table(name string, rows, cols int) *kernel.Matrix {
	m := new(kernel.Matrix)
	w.declare(name+".weight", func(v []float32) { *m = kernel.View(shareTable(v), rows, cols) }, rows, cols)
	return m
}

// stack declares the layers, and stops at a bad one, however many the configuration claims.
func stack[L any](w weights, layer func(w weights, i int) L) []L {
	var layers []L
	for i := 0; i < w.Layers && w.err == nil; i++ {
		w.last = i == w.Layers-1
		layers = append(layers, layer(w, i))
	}
	return layers
}

// layerBeyond names a tensor of the layer after the last, if there is one.
func (w weights) layerBeyond() string {
	beyond := regexp.MustCompile(fmt.Sprintf(`^%s(\w+\.)?layers?\.%d\.`, regexp.QuoteMeta(w.prefix), w.Layers))
	for _, name := range slices.Sorted(maps.Keys(w.tensors)) {
		if beyond.MatchString(name) {
			return name
		}
	}
	return ""
}
