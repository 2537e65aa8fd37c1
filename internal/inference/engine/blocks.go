package engine

import (
	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/inference/kernel"
)

// scratch is the working memory of one forward pass.
type scratch struct {
	state, wanted, query, key, value, mixed, middle, inner, scores kernel.Matrix
	normal, transposed, queryScores, keyScores                     kernel.Matrix

	keys, values, distances kernel.Packed
	keyBytes, valueBytes    kernel.Quantized
	bytes, innerBytes       kernel.Bytes

	batch   []Sequence
	places  []place
	missing []int
}

type norm struct {
	gain, bias []float32
	epsilon    float32
}

func (n *norm) apply(row []float32) { kernel.LayerNorm(row, n.gain, n.bias, n.epsilon) }

// addAndNormalize sets row to the normalised sum of itself and residual.
func (n *norm) addAndNormalize(row, residual []float32) {
	kernel.Add(row, residual)
	n.apply(row)
}

// copyOf is x normalised, or x itself if there is no norm.
func (n *norm) copyOf(into *kernel.Matrix, x kernel.Matrix) kernel.Matrix {
	if n == nil {
		return x
	}
	y := into.Resize(x.Rows(), x.Cols())
	for i := range x.Rows() {
		copy(y.Row(i), x.Row(i))
		n.apply(y.Row(i))
	}
	return y
}

func add(x, y kernel.Matrix) kernel.Matrix {
	for i := range x.Rows() {
		kernel.Add(x.Row(i), y.Row(i))
	}
	return x
}

func eachRow(x kernel.Matrix, f func([]float32)) kernel.Matrix {
	for i := range x.Rows() {
		f(x.Row(i))
	}
	return x
}

// A head turns one hidden state a text into the model's output.
type head []dense

// A dense is a linear layer and what is then done to each of its rows.
type dense struct {
	*linear
	then []func([]float32)
}

func layerThen(l *linear, then ...func([]float32)) dense { return dense{l, then} }

func (h head) forward(s *scratch, x kernel.Matrix) kernel.Matrix {
	into, spare := &s.inner, &s.middle
	for _, d := range h {
		x = d.forward(s, into, x)
		for _, f := range d.then {
			eachRow(x, f)
		}
		into, spare = spare, into
	}
	return x
}

func relu(x []float32) {
	for i, v := range x {
		x[i] = max(v, 0)
	}
}

func tanh(x []float32) {
	for i, v := range x {
		x[i] = float32(1 - 2/(fmath.QuickExp(2*float64(v))+1))
	}
}
