package engine

import "github.com/drivel-go/drivel/internal/inference/kernel"

// widestSlice keeps a slab's inner activations in the second-level cache.
const widestSlice = 768

// A feedForward is two layers with an activation between them. Its inner width is cut into slices, each of which
// goes up and down in its turn. In int8, a slice has scales of its own.
type feedForward struct {
	up, down   []*linear
	activation func([]float32)
}

func (w weights) feedForward(up, down string) feedForward {
	count := (w.Inner + widestSlice - 1) / widestSlice
	if w.Inner%count != 0 {
		count = 1
	}
	size := w.Inner / count
	f := feedForward{up: w.fused(up, w.Hidden, size, count), activation: w.activation()}
	for range count {
		f.down = append(f.down, &linear{outputs: w.Hidden})
	}
	w.declare(down+".weight", func(v []float32) {
		for i, l := range f.down {
			l.setWeight(kernel.View(v, w.Hidden, w.Inner).Block(0, w.Hidden, i*size, size), w.quantized)
		}
	}, w.Hidden, w.Inner)
	w.declareBias(down+".bias", func(v []float32) { f.down[0].bias = kernel.Bias(v) }, w.Hidden)
	return f
}

// activation is that within the encoder's layers.
func (w weights) activation() func([]float32) {
	if w.quantized && w.Activation != "relu" {
		return kernel.RoughGELU
	}
	return activations[w.Activation]
}

// forward first gives each row of x to finish. It overwrites the keys, which are spent by now, and still in the cache.
func (f *feedForward) forward(s *scratch, into *kernel.Matrix, x kernel.Matrix, finish func(row int)) (out kernel.Matrix) {
	in := f.up[0].take(&s.bytes, x, finish)
	for i, down := range f.down {
		inner := f.up[i].apply(&s.key, in)
		activated := down.take(&s.innerBytes, inner, func(row int) { f.activation(inner.Row(row)) })
		if i == 0 {
			out = down.apply(into, activated)
		} else {
			down.addTo(out, activated)
		}
	}
	return out
}
