package engine

import (
	"math"

	"github.com/drivel-go/drivel/internal/inference/kernel"
)

const (
	// queryBlock keeps a long text's scores in cache.
	queryBlock = 96
	// From quantizedKeys tokens on, an int8 model's attention is in bytes too. On fewer, rounding costs more time than it saves.
	quantizedKeys = 64
)

type attention struct {
	heads                     int
	query, key, value, output *linear
	quantized                 bool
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
	return attention{quantized: w.quantized, heads: w.Heads, terms: 1, query: square(query), key: square(key), value: square(value), output: square(output)}
}

// forward lets the rows of asking attend to their own texts in x. asking is x
// itself, or each text's row At.
func (a *attention) forward(s *scratch, asking, x kernel.Matrix, batch []Sequence) kernel.Matrix {
	var q, k, v kernel.Matrix
	switch {
	case a.folded != nil:
		return a.folded.forward(s, asking, x, batch)
	case asking.Rows() != x.Rows():
		q = a.query.forward(s, &s.query, asking)
		in := a.key.take(&s.bytes, x, nil)
		k, v = a.key.apply(&s.key, in), a.value.apply(&s.value, in)
	case a.memo != nil:
		q, k, v = a.memo.project(s, a, x)
	default:
		in := a.key.take(&s.bytes, x, nil)
		q, k, v = a.query.apply(&s.query, in), a.key.apply(&s.key, in), a.value.apply(&s.value, in)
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
	return a.output.forward(s, &s.value, mixed) // the values are spent, and still in the cache
}

func (a *attention) head(s *scratch, out, q, k, v kernel.Matrix, col, position int) {
	if a.positions != nil {
		a.positions.begin(s, q, k, col, position)
	}
	var products products = (*inFloats)(s)
	if a.quantized && k.Rows() >= quantizedKeys {
		products = (*inBytes)(s)
	}
	products.begin(k, v)
	sharpness := float32(1 / math.Sqrt(float64(a.terms*q.Cols())))
	for row := 0; row < q.Rows(); row += queryBlock {
		block := q.Block(row, min(queryBlock, q.Rows()-row), 0, q.Cols())
		scores := s.scores.Resize(block.Rows(), k.Rows())
		products.score(scores, block)
		if a.positions != nil {
			a.positions.adjust(s, scores, block, position+row)
		}
		products.mix(out.Block(row, block.Rows(), 0, out.Cols()), scores, sharpness)
	}
}

// products are the two of one head, in either precision.
type products interface {
	begin(keys, values kernel.Matrix)
	score(scores, queries kernel.Matrix)
	// mix sets out to softmax(sharpness·scores)·values.
	mix(out, scores kernel.Matrix, sharpness float32)
}

type inFloats scratch

func (s *inFloats) begin(keys, values kernel.Matrix) {
	s.keys.PackTransposed(keys)
	s.values.Pack(values)
}

func (s *inFloats) score(scores, queries kernel.Matrix) {
	kernel.Multiply(scores, queries, &s.keys, nil)
}

func (s *inFloats) mix(out, scores kernel.Matrix, sharpness float32) {
	kernel.SoftmaxRows(scores, sharpness)
	kernel.Multiply(out, scores, &s.values, nil)
}

type inBytes scratch

func (s *inBytes) begin(keys, values kernel.Matrix) {
	s.keyBytes.Quantize(s.transposed.Transpose(keys))
	s.valueBytes.Quantize(values)
}

func (s *inBytes) score(scores, queries kernel.Matrix) {
	s.innerBytes.Quantize(queries)
	kernel.MultiplyBytes(scores, &s.innerBytes, &s.keyBytes, nil)
}

func (s *inBytes) mix(out, scores kernel.Matrix, sharpness float32) {
	s.innerBytes.Softmax(scores, sharpness)
	kernel.MultiplyBytes(out, &s.innerBytes, &s.valueBytes, nil)
}
