package engine

import "github.com/drivel-go/drivel/internal/inference/kernel"

// A linear layer has its weights as floats or, if quantized is set, as bytes.
type linear struct {
	weight    kernel.Packed
	bias      []float32
	quantized *kernel.Quantized
	outputs   int
}

func newLinear(outputs int, quantized bool) *linear {
	if quantized {
		return &linear{outputs: outputs, quantized: kernel.NewQuantized(outputs)}
	}
	return &linear{outputs: outputs}
}

func (l *linear) setWeight(transposed kernel.Matrix) {
	if l.quantized != nil {
		l.quantized.Quantize(transposed)
	} else {
		l.weight.PackTransposed(transposed)
	}
}

func (l *linear) setBias(bias []float32) {
	if l.bias = kernel.Bias(bias); l.quantized != nil {
		l.quantized.SetBias(bias)
	}
}

func (l *linear) forward(s *scratch, into *kernel.Matrix, x kernel.Matrix) kernel.Matrix {
	return l.forwardFinishing(s, into, x, func(int) {})
}

// forwardFinishing is forward for an x whose every row is first given to finish.
func (l *linear) forwardFinishing(s *scratch, into *kernel.Matrix, x kernel.Matrix, finish func(row int)) kernel.Matrix {
	if l.quantized != nil {
		s.bytes.QuantizeAfter(x, finish)
	} else {
		for row := range x.Rows() {
			finish(row)
		}
	}
	return l.again(s, into, x)
}

// again is forward for the x that a layer of the same precision has just had.
func (l *linear) again(s *scratch, into *kernel.Matrix, x kernel.Matrix) kernel.Matrix {
	y := into.Resize(x.Rows(), l.outputs)
	if l.quantized != nil {
		kernel.MultiplyBytes(y, &s.bytes, l.quantized)
	} else {
		kernel.Multiply(y, x, &l.weight, l.bias)
	}
	return y
}
