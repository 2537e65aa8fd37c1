package engine

import "github.com/drivel-go/drivel/internal/inference/kernel"

// An encoder gives the final hidden state at each text's At, or if whole at every
// token. The batch's tokens lie end to end in one matrix, with no padding.
type encoder interface {
	forward(s *scratch, batch []Sequence, whole bool) kernel.Matrix
}

// classic is the encoder of BERT and its kin: learned positions, and
// normalisation after each residual.
type classic struct {
	embeddings
	layers []layer
}

func newClassic(e embeddings, layers []layer) *classic {
	if len(layers) > 0 {
		layers[0].attention.remember()
	}
	return &classic{e, layers}
}

func (c *classic) forward(s *scratch, batch []Sequence, whole bool) kernel.Matrix {
	x := c.embed(s, batch)
	for i := range c.layers {
		asking := x
		if i == len(c.layers)-1 && !whole {
			asking = wanted(&s.wanted, x, batch)
		}
		x = c.layers[i].forward(s, asking, x, batch)
	}
	return x
}

type layer struct {
	attention     attention
	attentionNorm *norm
	feedForward   feedForward
	outputNorm    *norm
}

func (l *layer) forward(s *scratch, asking, x kernel.Matrix, batch []Sequence) kernel.Matrix {
	y := l.attention.forward(s, asking, x, batch)
	out := l.feedForward.forward(s, &s.state, y, func(row int) { l.attentionNorm.addAndNormalize(y.Row(row), asking.Row(row)) })
	for row := range out.Rows() {
		l.outputNorm.addAndNormalize(out.Row(row), y.Row(row))
	}
	return out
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

// means averages each text's rows.
func means(into *kernel.Matrix, x kernel.Matrix, batch []Sequence) kernel.Matrix {
	rows := into.Resize(len(batch), x.Cols())
	next := 0
	for i, seq := range batch {
		clear(rows.Row(i))
		for range seq.IDs {
			kernel.Add(rows.Row(i), x.Row(next))
			next++
		}
		kernel.Scale(rows.Row(i), 1/float32(len(seq.IDs)))
	}
	return rows
}

func tokens(batch []Sequence) (n int) {
	for _, seq := range batch {
		n += len(seq.IDs)
	}
	return n
}
