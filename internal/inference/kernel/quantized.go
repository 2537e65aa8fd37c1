package kernel

import "math"

// AVX2 has no dot product. It multiplies pairs of bytes into 16 bits, and widening
// those costs as much again. So weights are scaled until the eight that meet in
// one 16-bit lane, over four steps, cannot overflow it whatever the row holds.
// That leaves them about as fine as plain 7-bit weights, and widens a quarter as often.
const (
	groupBytes = 16
	// A lane's positive weights sum to at most this, and so do its negative ones: 255·128 fits.
	laneLimit = 128
	// columnSteps is the largest byte of a column that has no time for that search. One pair of them fits.
	columnSteps = laneLimit / 2
)

// A panel's constants are its columns' sums, as integers, their scales, and two 16-bit ones. gen/integer.go has the same layout.
const atSums, atScales, atOnes, panelConstants = 0, width, 2 * width, 3 * width

// Quantized is the right-hand side of an integer product, in panels of 16 columns, four steps of k at a time. Each column has a scale.
type Quantized struct {
	data        []byte
	constants   []float32
	depth, cols int
	// isLimited says that it keeps to laneLimit.
	isLimited bool
}

func (q *Quantized) paddedDepth() int {
	step := active.integers.depth
	return (q.depth + step - 1) &^ (step - 1)
}

func (q *Quantized) resize(depth, cols int, isLimited bool) {
	*q = Quantized{q.data, grow(q.constants, roundUp(cols)/width*panelConstants), depth, cols, isLimited}
	q.data = grow(q.data, q.paddedDepth()*roundUp(cols))
	for at := atOnes; at < len(q.constants); at += panelConstants {
		q.constants[at] = math.Float32frombits(1<<16 | 1)
	}
}

// Quantize fills q with b, reusing its memory when it can. The rows of b must have room for whole panels, as a resized Matrix has.
func (q *Quantized) Quantize(b Matrix) {
	q.resize(b.rows, b.cols, false)
	_ = b.data[(b.rows-1)*b.stride+roundUp(b.cols)-1] // the assembly checks no bounds
	depth := q.paddedDepth()
	for col := 0; col < b.cols; col += width {
		active.quantizeColumns(b.data[col:], q.data[col*depth:], constants, q.constants[col/width*panelConstants:], 4*b.stride, 0, b.rows, depth, 0, 0)
	}
}

// QuantizeLayer takes the transpose of b, which is how PyTorch stores a layer. It is slower than Quantize, and its products are quicker on AVX2.
func QuantizeLayer(b Matrix) *Quantized {
	q := new(Quantized)
	q.resize(b.cols, b.rows, true)
	depth := q.paddedDepth()
	padded, steps := make([]float32, depth), make([]byte, depth)
	for col := range b.rows {
		copy(padded, b.Row(col))
		scale, sum := quantizeWeights(steps, padded)
		own := q.constants[col/width*panelConstants+col%width:]
		own[atSums], own[atScales] = math.Float32frombits(uint32(sum)), scale
		to := q.data[col/width*width*depth+4*(col%width):]
		for k := 0; k < depth; k += 4 {
			*(*[4]byte)(to[k*width:]) = [4]byte(steps[k:])
		}
	}
	return q
}

// quantizeWeights finds about the finest scale that keeps every lane within its limit.
func quantizeWeights(to []byte, weights []float32) (scale float32, sum int32) {
	var largest float32
	for g := 0; g < len(weights); g += groupBytes {
		w := (*[groupBytes]float32)(weights[g:])
		for i := 0; i < 4; i += 2 {
			total := ((w[i] + w[i+1]) + (w[i+4] + w[i+5])) + ((w[i+8] + w[i+9]) + (w[i+12] + w[i+13]))
			size := ((abs(w[i]) + abs(w[i+1])) + (abs(w[i+4]) + abs(w[i+5]))) + ((abs(w[i+8]) + abs(w[i+9])) + (abs(w[i+12]) + abs(w[i+13])))
			if side := size + abs(total); !(side <= largest) { // twice the larger of the positive and the negative sum
				largest = side
			}
		}
	}
	if !(largest > 1e-30 && largest < math.MaxFloat32) {
		clear(to)
		return largest, 0 // a NaN stays one
	}
	for factor := 2 * (laneLimit - 1) / largest; ; factor *= 0.99 {
		active.quantize(weights, to, nil, rounder, factor)
		if sum, ok := checkLanes(to); ok {
			return 1 / factor, sum
		}
	}
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func checkLanes(weights []byte) (sum int32, ok bool) {
	for g := 0; g < len(weights); g += groupBytes {
		w := (*[groupBytes]byte)(weights[g:])
		for i := 0; i < 4; i += 2 {
			var total, positive int32
			for k := i; k < groupBytes-1; k += 4 {
				a, b := int32(int8(w[k])), int32(int8(w[k+1]))
				total, positive = total+a+b, positive+a&^(a>>31)+b&^(b>>31)
			}
			if sum += total; positive > laneLimit || positive-total > laneLimit {
				return 0, false
			}
		}
	}
	return sum, true
}
