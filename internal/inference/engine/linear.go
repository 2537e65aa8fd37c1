package engine

import "github.com/drivel-go/drivel/internal/inference/kernel"

// A linear layer has its weights as floats or, if quantized is set, as bytes.
type linear struct {
	weight    kernel.Packed
	quantized *kernel.Quantized
	bias      []float32
	outputs   int
}

func (l *linear) setWeight(transposed kernel.Matrix, quantized bool) {
	if quantized {
		l.quantized = kernel.QuantizeLayer(transposed)
	} else {
		l.weight.PackTransposed(transposed)
	}
}

// An input is some rows, ready for any layer of one precision.
type input struct {
	kernel.Matrix
	bytes *kernel.Bytes
}

// take first gives each row of x to finish, unless that is nil. It may fill room.
func (l *linear) take(room *kernel.Bytes, x kernel.Matrix, finish func(row int)) input {
	if l.quantized != nil {
		room.QuantizeAfter(x, finish)
		return input{x, room}
	}
	for row := 0; row < x.Rows() && finish != nil; row++ {
		finish(row)
	}
	return input{x, nil}
}

func (l *linear) forward(s *scratch, into *kernel.Matrix, x kernel.Matrix) kernel.Matrix {
	return l.apply(into, l.take(&s.bytes, x, nil))
}

func (l *linear) apply(into *kernel.Matrix, x input) kernel.Matrix {
	y := into.Resize(x.Rows(), l.outputs)
	if l.quantized != nil {
		kernel.MultiplyBytes(y, x.bytes, l.quantized, l.bias)
	} else {
		kernel.Multiply(y, x.Matrix, &l.weight, l.bias)
	}
	return y
}

// addTo leaves out the bias.
func (l *linear) addTo(y kernel.Matrix, x input) {
	if l.quantized != nil {
		kernel.AccumulateBytes(y, x.bytes, l.quantized)
	} else {
		kernel.Accumulate(y, x.Matrix, &l.weight)
	}
}
