package engine

import "github.com/drivel-go/drivel/internal/kernel"

// An encoder gives the final hidden state at each text's At. The batch's
// tokens lie end to end in one matrix, with no padding.
type encoder interface {
	forward(s *scratch, batch []Sequence) kernel.Matrix
}

// classic is the encoder of BERT and its kin: learned positions, and
// normalisation after each residual.
type classic struct {
	embeddings
	layers []layer
}

func (c *classic) forward(s *scratch, batch []Sequence) kernel.Matrix {
	x := c.embed(&s.state, batch)
	for i := range c.layers {
		asking := x
		if i == len(c.layers)-1 {
			asking = wanted(&s.wanted, x, batch)
		}
		x = c.layers[i].forward(s, asking, x, batch)
	}
	return x
}

type embeddings struct {
	words, positions *kernel.Matrix
	types            *kernel.Matrix // nil if the model has none
	norm             *norm
}

func (e *embeddings) embed(into *kernel.Matrix, batch []Sequence) kernel.Matrix {
	x := into.Resize(tokens(batch), e.words.Cols())
	next := 0
	for _, seq := range batch {
		for i, id := range seq.IDs {
			row := x.Row(next)
			copy(row, e.words.Row(int(id)))
			if e.types != nil {
				kernel.Add(row, e.types.Row(min(int(seq.Types[i]), e.types.Rows()-1)))
			}
			kernel.Add(row, e.positions.Row(i))
			e.norm.apply(row)
			next++
		}
	}
	return x
}

type layer struct {
	attention     attention
	attentionNorm *norm
	up, down      *linear
	activation    func([]float32)
	outputNorm    *norm
}

func (l *layer) forward(s *scratch, asking, x kernel.Matrix, batch []Sequence) kernel.Matrix {
	y := l.attentionNorm.after(l.attention.forward(s, asking, x, batch), asking)
	inner := eachRow(l.up.forward(&s.inner, y), l.activation)
	return l.outputNorm.after(l.down.forward(&s.state, inner), y)
}

// wanted copies out each text's row At. Nothing reads the last layer's other rows.
func wanted(into *kernel.Matrix, x kernel.Matrix, batch []Sequence) kernel.Matrix {
	rows := into.Resize(len(batch), x.Cols())
	first := 0
	for i, seq := range batch {
		copy(rows.Row(i), x.Row(first+seq.At))
		first += len(seq.IDs)
	}
	return rows
}

func tokens(batch []Sequence) (n int) {
	for _, seq := range batch {
		n += len(seq.IDs)
	}
	return n
}
