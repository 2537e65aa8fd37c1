package kernel

import (
	"encoding/binary"
	"math"
)

// An integer product multiplies unsigned bytes, scaled for each row, by signed
// bytes, scaled for each column. Its sums are exact, so every path agrees.
//
// AVX2 has no dot product. It multiplies pairs of bytes into 16 bits, and widening
// those costs as much again. So weights are scaled until the eight that meet in
// one 16-bit lane, over four steps, cannot overflow it whatever the row holds.
// That leaves them about as fine as plain 7-bit weights, and widens a quarter as often.
const (
	groupBytes = 16
	// A lane's positive weights sum to at most this, and so do its negative ones: 255·128 fits.
	laneLimit = 128
	// rowHeader precedes a row's bytes, and ends with minus its zero point and its scale.
	rowHeader = 64
)

// An integerFunc sets rows×(its panels) of c. depth counts steps of four bytes, and lds is unused.
type integerFunc func(c []float32, start []columns, a, b, next []byte, ldc, lds, lda, rows, depth, step int)

type integerTiler struct {
	panels int
	run    integerFunc
}

// integers are the kernels of one instruction set for bytes.
type integers struct {
	tilers []integerTiler // widest first; the last takes one panel
	height int
	// signed says that rows are stored less 128, for a dot product that takes no unsigned bytes.
	signed bool
}

// columns are the constants of a panel. gen/integer.go has the same layout.
type columns struct {
	sums         [width]int32
	scales, bias lanes
	ones         [2 * width]int16
}

// Quantized is a layer's weights as bytes, in panels of 16 columns, four steps of k at a time.
type Quantized struct {
	data        []byte
	panels      []columns
	depth, cols int
}

// Quantize takes the transpose of b, which is how PyTorch stores a layer.
func (q *Quantized) Quantize(b Matrix) {
	depth := roundUp(b.cols)
	q.data, q.depth, q.cols = make([]byte, depth*roundUp(b.rows)), b.cols, b.rows
	padded, rounded := make([]float32, depth), make([]byte, depth)
	for col := range b.rows {
		copy(padded, b.Row(col))
		panel, j := &q.panels[col/width], col%width
		panel.scales[j], panel.sums[j] = quantizeWeights(rounded, padded)
		to := q.data[col/width*width*depth+4*j:]
		for k := 0; k < depth; k += 4 {
			*(*[4]byte)(to[k*width:]) = [4]byte(rounded[k:])
		}
	}
}

// NewQuantized makes room for a layer's constants, so that its weights and bias can be set side by side.
func NewQuantized(cols int) *Quantized {
	q := &Quantized{panels: make([]columns, roundUp(cols)/width)}
	for i := range q.panels {
		q.panels[i].ones[0], q.panels[i].ones[1] = 1, 1
	}
	return q
}

// SetBias gives each column its bias.
func (q *Quantized) SetBias(bias []float32) {
	for col, v := range bias {
		q.panels[col/width].bias[col%width] = v
	}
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
		active.quantize(weights, to, nil, constants[zRounder], factor)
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

// Bytes is the left-hand side of an integer product. Each row has a scale and a
// zero point of its own, so that it never depends on its batch.
type Bytes struct {
	data               []byte
	rows, cols, stride int
}

// Quantize fills b from x, reusing its memory when it can.
func (b *Bytes) Quantize(x Matrix) { b.QuantizeAfter(x, func(int) {}) }

// QuantizeAfter has finish work on each row of x first, so that the row is fetched into the cache once for both.
func (b *Bytes) QuantizeAfter(x Matrix, finish func(row int)) {
	stride := (rowHeader+x.cols+63)&^63 | 64 // an odd number of cache lines
	if size := x.rows * stride; cap(b.data) < size {
		b.data = make([]byte, size+size/8)
	}
	*b = Bytes{b.data[:x.rows*stride], x.rows, x.cols, stride}
	for i := range x.rows {
		finish(i)
		row, to := x.Row(i), b.data[i*stride:]
		n := whole(row)
		peaks, troughs := active.peak(row[:n], nil, nil, 0, 0), active.trough(row[:n], nil, nil, 0, 0)
		high, low := peaks.largest(), troughs.largest()
		if n < len(row) {
			high = max(high, plain.peak(row[n:], nil, nil, 0, 0).largest())
			low = max(low, plain.trough(row[n:], nil, nil, 0, 0).largest())
		}
		factor := 254 / max(high+low, 1e-20)
		zero := float32(math.Ceil(float64(low * factor)))
		if active.integers.signed {
			zero -= 128
		}
		binary.NativeEndian.PutUint32(to[rowHeader-8:], uint32(-int32(zero)))
		binary.NativeEndian.PutUint32(to[rowHeader-4:], math.Float32bits(1/factor))
		active.quantize(row[:n], to[rowHeader:], nil, constants[zRounder]+zero, factor)
		plain.quantize(row[n:], to[rowHeader+n:], nil, constants[zRounder]+zero, factor)
	}
}

// blockBytes keeps the rows that meet a panel in the second-level cache.
const blockBytes = 200 << 10

// MultiplyBytes sets c to a·b plus b's bias. It also overwrites the columns after c, up to a multiple of 16.
func MultiplyBytes(c Matrix, a *Bytes, b *Quantized) {
	if a.cols != b.depth || c.cols != b.cols || c.rows != a.rows {
		panic("kernel: shapes of a product do not agree")
	}
	if a.rows == 0 {
		return
	}
	_ = c.data[(c.rows-1)*c.stride+roundUp(c.cols)-1] // the assembly checks no bounds
	depth, blocks := roundUp(b.depth), (a.rows*a.stride+blockBytes-1)/blockBytes
	each := (a.rows + 6*blocks - 1) / (6 * blocks) * 6
	for row := 0; row < a.rows; row += each {
		rows, col := min(each, a.rows-row), 0
		for _, t := range active.integers.tilers {
			size := t.panels * width
			// The tiles share out fetching the next panels from main memory.
			step := min(64, groupBytes*size/max(1, rows/active.integers.height)+1)
			for ; col+size <= roundUp(b.cols); col += size {
				t.run(c.data[row*c.stride+col:], b.panels[col/width:], a.data[row*a.stride+rowHeader:], b.data[col*depth:], b.data[(col+size)*depth:],
					4*c.stride, 0, a.stride, rows, depth/4, step)
			}
		}
	}
}
