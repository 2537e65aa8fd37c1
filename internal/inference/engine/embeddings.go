package engine

import "github.com/drivel-go/drivel/internal/inference/kernel"

// embeddings turn ids into the first hidden state. All but words and norm may be nil.
type embeddings struct {
	words, positions, types *kernel.Matrix
	norm                    *norm
	widen                   *linear
	// padding is the id from which positions are counted. That token has it as its position.
	padding *int
}

func (e *embeddings) embed(s *scratch, batch []Sequence) kernel.Matrix {
	into := &s.state
	if e.widen != nil {
		into = &s.inner
	}
	x := into.Resize(tokens(batch), e.words.Cols())
	s.places = s.places[:0]
	for _, seq := range batch {
		last := -1
		if e.padding != nil {
			last = *e.padding
		}
		for i, id := range seq.IDs {
			position := last + 1
			if e.padding != nil && int(id) == *e.padding {
				position = *e.padding
			}
			p := place{id, seq.Types[i], int32(position)}
			if e.positions == nil {
				p.position = 0
			}
			e.token(x.Row(len(s.places)), p)
			s.places, last = append(s.places, p), max(last, position)
		}
	}
	if e.widen != nil {
		return e.widen.forward(s, &s.state, x)
	}
	return x
}

func (e *embeddings) token(row []float32, p place) {
	copy(row, e.words.Row(int(p.id)))
	if e.types != nil {
		kernel.Add(row, e.types.Row(min(int(p.kind), e.types.Rows()-1)))
	}
	if e.positions != nil {
		kernel.Add(row, e.positions.Row(int(p.position)))
	}
	e.norm.apply(row)
}
