package engine

import (
	"math"

	"github.com/drivel-go/drivel/internal/inference/kernel"
)

// folded is attention for one query a text, as in the last layer. It needs no
// token's key or value: the query goes back through the key weights to meet the
// tokens themselves, and only their weighted mean goes through the value weights.
// The key's bias adds the same to every score, so softmax ignores it.
type folded struct {
	query, output *linear
	keys, values  []kernel.Packed // by head
	bias          []float32
}

func (w weights) folded(query, key, value, output string) *folded {
	size := w.Hidden / w.Heads
	f := &folded{query: w.linear(query, w.Hidden, w.Hidden), output: w.linear(output, w.Hidden, w.Hidden)}
	byHead := func(to *[]kernel.Packed, pack func(*kernel.Packed, kernel.Matrix)) func([]float32) {
		return func(v []float32) {
			*to = make([]kernel.Packed, w.Heads)
			for h := range *to {
				pack(&(*to)[h], kernel.View(v[h*size*w.Hidden:], size, w.Hidden))
			}
		}
	}
	w.declare(key+".weight", byHead(&f.keys, (*kernel.Packed).Pack), w.Hidden, w.Hidden)
	w.declared[w.prefix+key+".bias"] = true
	w.declare(value+".weight", byHead(&f.values, (*kernel.Packed).PackTransposed), w.Hidden, w.Hidden)
	w.declare(value+".bias", func(v []float32) { f.bias = v }, w.Hidden)
	return f
}

func (f *folded) forward(s *scratch, asking, x kernel.Matrix, batch []Sequence) kernel.Matrix {
	q, texts, heads := f.query.forward(s, &s.query, asking), len(batch), len(f.keys)
	size := q.Cols() / heads
	// A row for each head and text: first what it seeks, and then what it found.
	wide := s.key.Resize(heads*texts, x.Cols())
	for h := range heads {
		kernel.Multiply(wide.Block(h*texts, texts, 0, x.Cols()), q.Block(0, texts, h*size, size), &f.keys[h], nil)
	}
	first := 0
	for i, seq := range batch {
		tokens, own := x.Block(first, len(seq.IDs), 0, x.Cols()), wide.Every(i, texts)
		// Packing the few heads, and not the many tokens, gives the scores transposed.
		s.keys.PackTransposed(own)
		flipped := s.queryScores.Resize(tokens.Rows(), heads)
		kernel.Multiply(flipped, tokens, &s.keys, nil)
		s.values.Pack(tokens)
		(*inFloats)(s).mix(own, s.scores.Transpose(flipped), float32(1/math.Sqrt(float64(size))))
		first += tokens.Rows()
	}
	mixed := s.mixed.Resize(texts, x.Cols())
	for h := range heads {
		kernel.Multiply(mixed.Block(0, texts, h*size, size), wide.Block(h*texts, texts, 0, x.Cols()), &f.values[h], nil)
	}
	for i := range texts {
		kernel.Add(mixed.Row(i), f.bias)
	}
	return f.output.forward(s, &s.middle, mixed)
}
