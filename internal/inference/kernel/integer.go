package kernel

import "math"

// An integer product multiplies unsigned bytes, scaled for each row, by signed
// bytes, scaled for each column. Its sums are exact, so every path agrees.

// An integerFunc is a tilesFunc for bytes. depth counts steps of four, and columns are the panels' constants.
type integerFunc func(c, start []float32, a, b, next []byte, ldc, lds, lda, rows, depth, step int, columns []float32)

type integerTiler struct {
	panels int
	run    integerFunc
}

// integers are the kernels of one instruction set for bytes.
type integers struct {
	// limited tilers need weights that keep to laneLimit. Each list has the widest first, and ends with one panel.
	limited, free []integerTiler
	// They take so many rows, and so many bytes of each, at a time.
	height, depth int
	// inPairs says that a wide tiler goes through its panels two at a time.
	inPairs bool
	// signed says that rows are stored less 128, for a dot product that takes no unsigned bytes.
	signed bool
}

// A header comes just before a row's bytes, at the end of a cache line.
type header struct {
	minusZero int32
	scale     float32
}

const (
	headerLine = 64
	// rowSteps leaves one byte over, so that 0 can be exact.
	rowSteps = 254
)

// Bytes is the left-hand side of an integer product. Each row has a scale and a
// zero point of its own, so that it never depends on its batch.
type Bytes struct {
	data               []byte
	rows, cols, stride int
	ragged             Matrix
}

// resize leaves room for the kernels to read whole tiles.
func (b *Bytes) resize(rows, cols int) {
	stride := (headerLine+cols+63)&^63 | 64 // an odd number of cache lines
	*b = Bytes{grow(b.data, roundUp(rows)*stride), rows, cols, stride, b.ragged}
}

func (b *Bytes) row(i int) []byte { return b.data[i*b.stride+headerLine:] }

// leastByte is in the low bits of the rounder.
func leastByte() float32 {
	if active.integers.signed {
		return rounder - 128
	}
	return rounder
}

// Quantize fills b from x, reusing its memory when it can.
func (b *Bytes) Quantize(x Matrix) { b.QuantizeAfter(x, nil) }

// QuantizeAfter has finish work on each row of x first, so that the row is fetched into the cache once for both.
func (b *Bytes) QuantizeAfter(x Matrix, finish func(row int)) {
	b.resize(x.rows, x.cols)
	const cached = 4 << 10
	each := max(1, cached/x.cols)
	for first := 0; first < x.rows; first += each {
		some := x.Block(first, min(each, x.rows-first), 0, x.cols)
		for i := 0; i < some.rows && finish != nil; i++ {
			finish(first + i)
		}
		if x.cols%width != 0 {
			some = b.ragged.zeroPadded(some)
		}
		_ = some.Row(some.rows - 1) // the assembly checks no bounds
		active.quantizeRows(some.data, b.row(first), constants, nil, 4*some.stride, b.stride, some.rows, some.cols, leastByte(), 0)
	}
}

// Softmax fills b with that of sharpness times each row of x. It overwrites the columns after x, up to a multiple of 16.
func (b *Bytes) Softmax(x Matrix, sharpness float32) {
	b.resize(x.rows, x.cols)
	active.softmaxBytes(x.padded(), b.row(0), constants, nil, 4*x.stride, b.stride, x.rows, roundUp(x.cols), leastByte(), sharpness*math.Log2E)
}

// blockBytes keeps the rows that meet a panel in the second-level cache.
const blockBytes = 330 << 10

// MultiplyBytes is Multiply for bytes.
func MultiplyBytes(c Matrix, a *Bytes, b *Quantized, bias []float32) {
	multiplyBytes(c, a, b, fromBias(bias, b.cols))
}

// AccumulateBytes adds a·b to c.
func AccumulateBytes(c Matrix, a *Bytes, b *Quantized) {
	multiplyBytes(c, a, b, start{c.data, c.stride})
}

func multiplyBytes(c Matrix, a *Bytes, b *Quantized, from start) {
	if a.cols != b.depth || c.cols != b.cols || c.rows != a.rows {
		panic("kernel: shapes of a product do not agree")
	}
	if a.rows == 0 {
		return
	}
	_ = c.data[(c.rows-1)*c.stride+roundUp(c.cols)-1] // the assembly checks no bounds
	unit := &active.integers
	tilers := unit.free
	if b.isLimited {
		tilers = unit.limited
	}
	depth, blocks := b.paddedDepth(), (a.rows*a.stride+blockBytes-1)/blockBytes
	each := (a.rows + unit.height*blocks - 1) / (unit.height * blocks) * unit.height
	for row := 0; row < a.rows; row += each {
		rows, col := min(each, a.rows-row), 0
		for _, t := range tilers {
			size := t.panels * width
			ahead, step := unit.fetching(size, rows)
			for ; col+size <= roundUp(b.cols); col += size {
				t.run(c.data[row*c.stride+col:], from.at(row, col), a.row(row), b.data[col*depth:], b.data[(col+ahead)*depth:],
					4*c.stride, 4*from.stride, a.stride, rows, depth/4, step, b.constants[col/width*panelConstants:])
			}
		}
	}
}

// fetching has the tiles of some rows share out fetching the next panels from main memory. Those start so many columns ahead.
func (unit *integers) fetching(cols, rows int) (ahead, step int) {
	mostStep := 64
	if unit.inPairs {
		cols, mostStep = min(cols, 2*width), 8*64
	}
	return cols, min(mostStep, unit.depth*cols/max(1, rows/unit.height)+1)
}
