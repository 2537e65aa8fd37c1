package engine

import (
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/inference/kernel"
)

// queryBlock keeps a long text's scores in cache.
const queryBlock = 48

type attention struct {
	heads                     int
	query, key, value, output *linear
	// terms is how many products make up a score.
	terms int
	// positions is nil if they are all in the embeddings.
	positions positions
	// memo is set in a first layer, and folded in place of all else in a last one.
	memo   *memo
	folded *folded
}

// positions bring the tokens' places into one head of one text. position is that of q's first row.
type positions interface {
	// begin may change q and k. col is where the head starts.
	begin(s *scratch, q, k kernel.Matrix, col, position int)
	adjust(s *scratch, scores, q kernel.Matrix, position int)
}

func (w weights) attention(query, key, value, output string) attention {
	if w.last && !w.whole {
		return attention{folded: w.folded(query, key, value, output)}
	}
	square := func(name string) *linear { return w.linear(name, w.Hidden, w.Hidden) }
	return attention{heads: w.Heads, terms: 1, query: square(query), key: square(key), value: square(value), output: square(output)}
}

// forward lets the rows of asking attend to their own texts in x. asking is x
// itself, or each text's row At.
func (a *attention) forward(s *scratch, asking, x kernel.Matrix, batch []Sequence) kernel.Matrix {
	var q, k, v kernel.Matrix
	switch {
	case a.folded != nil:
		return a.folded.forward(s, asking, x, batch)
	case asking.Rows() != x.Rows():
		q, k, v = a.query.forward(s, &s.query, asking), a.key.forward(s, &s.key, x), a.value.again(s, &s.value, x)
	case a.memo != nil:
		q, k, v = a.memo.project(s, a, x)
	default:
		q, k, v = a.query.forward(s, &s.query, x), a.key.again(s, &s.key, x), a.value.again(s, &s.value, x)
	}
	mixed := s.mixed.Resize(q.Rows(), q.Cols())
	size := q.Cols() / a.heads
	first := 0
	for i, seq := range batch {
		n := len(seq.IDs)
		from, rows, position := first, n, 0
		if asking.Rows() != x.Rows() {
			from, rows, position = i, 1, seq.At
		}
		// A product spills into the next head's columns, so heads go left to right.
		for col := 0; col < q.Cols(); col += size {
			a.head(s, mixed.Block(from, rows, col, size), q.Block(from, rows, col, size), k.Block(first, n, col, size), v.Block(first, n, col, size), col, position)
		}
		first += n
	}
	return a.output.forward(s, &s.middle, mixed)
}

func (a *attention) head(s *scratch, out, q, k, v kernel.Matrix, col, position int) {
	if a.positions != nil {
		a.positions.begin(s, q, k, col, position)
	}
	s.keys.PackTransposed(k)
	s.values.Pack(v)
	sharpness := float32(1 / math.Sqrt(float64(a.terms*q.Cols())))
	for row := 0; row < q.Rows(); row += queryBlock {
		block := q.Block(row, min(queryBlock, q.Rows()-row), 0, q.Cols())
		scores := s.scores.Resize(block.Rows(), k.Rows())
		kernel.Multiply(scores, block, &s.keys, nil)
		if a.positions != nil {
			a.positions.adjust(s, scores, block, position+row)
		}
		mix(s, out.Block(row, block.Rows(), 0, out.Cols()), scores, sharpness)
	}
}

// mix sets out to softmax(sharpness·scores)·s.values.
func mix(s *scratch, out, scores kernel.Matrix, sharpness float32) {
	s.factors = slices.Grow(s.factors[:0], scores.Rows())[:scores.Rows()]
	kernel.ExponentiateRows(scores, sharpness, s.factors)
	kernel.Multiply(out, scores, &s.values, nil)
	for i := range out.Rows() {
		kernel.Scale(out.Row(i), s.factors[i])
	}
}
