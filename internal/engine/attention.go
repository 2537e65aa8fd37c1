package engine

import (
	"math"

	"github.com/drivel-go/drivel/internal/kernel"
)

// queryBlock keeps a long text's scores in cache.
const queryBlock = 48

type attention struct {
	heads                     int
	query, key, value, output *linear
}

// forward lets the rows of asking attend to their own texts in x. asking is x
// itself, or one row of it for each text.
func (a *attention) forward(s *scratch, asking, x kernel.Matrix, batch []Sequence) kernel.Matrix {
	q, k, v := a.query.forward(&s.query, asking), a.key.forward(&s.key, x), a.value.forward(&s.value, x)
	mixed := s.mixed.Resize(q.Rows(), q.Cols())
	size := q.Cols() / a.heads
	sharpness := float32(1 / math.Sqrt(float64(size)))
	first := 0
	for i, seq := range batch {
		n := len(seq.IDs)
		from, to := first, first+n
		if asking.Rows() != x.Rows() {
			from, to = i, i+1
		}
		// A product spills into the next head's columns, so heads go left to right.
		for col := 0; col < q.Cols(); col += size {
			s.keys.PackTransposed(k.Block(first, n, col, size))
			s.values.Pack(v.Block(first, n, col, size))
			for row := from; row < to; row += queryBlock {
				rows := min(queryBlock, to-row)
				scores := s.scores.Resize(rows, n)
				kernel.Multiply(scores, q.Block(row, rows, col, size), &s.keys, nil)
				mix(mixed.Block(row, rows, col, size), scores, &s.values, sharpness)
			}
		}
		first += n
	}
	return a.output.forward(&s.middle, mixed)
}

// mix sets out to softmax(sharpness·scores)·values.
func mix(out, scores kernel.Matrix, values *kernel.Packed, sharpness float32) {
	var factors [queryBlock]float32
	for i := range scores.Rows() {
		factors[i] = kernel.Exponentiate(scores.Row(i), sharpness)
	}
	kernel.Multiply(out, scores, values, nil)
	for i := range out.Rows() {
		kernel.Scale(out.Row(i), factors[i])
	}
}
