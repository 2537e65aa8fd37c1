package kernel

import "math"

// Places in constants; gen/rows.go has the same.
const (
	zRounder = iota
	zFloor
	zNoSign
	zSign
	zLowByte
	zHalf
	zOne
	zTiny
	zRowSteps
	zRowStep
	zLog2RowSteps
	zColumnSteps
	zColumnStep
	zRoughExp2
	zExp2 = zRoughExp2 + 3
)

// rounder, added to a float, leaves the nearest integer in the low bits.
const rounder = 3 << 22

var constants = []float32{
	zRounder:      rounder,
	zFloor:        -60, // far below rounding, and far above the slow denormals
	zNoSign:       math.Float32frombits(1<<31 - 1),
	zSign:         math.Float32frombits(1 << 31),
	zLowByte:      math.Float32frombits(255),
	zHalf:         0.5,
	zOne:          1,
	zTiny:         1e-12,
	zRowSteps:     rowSteps,
	zRowStep:      1.0 / rowSteps,
	zLog2RowSteps: 7.98868469,
	zColumnSteps:  columnSteps,
	zColumnStep:   1.0 / columnSteps,
	// Minimax fits of 2^x on [-½, ½], highest term first, with relative errors of 0.0017 and 9e-8.
	zRoughExp2: 0.238429007, 0.703448197, 1.00044316,
	zExp2: 0.00132647355, 0.00967151765, 0.0555073395, 0.240222424, 0.693147004, 1,
}

// GELU(x) is max(x, 0) − |x|·Q(|x|), where Q is the tail of the gate. These are
// minimax fits of log2 Q on [0, tailEnd], within 1.1e-7 of GELU.
var (
	erfTail = []float32{
		-2.05025253e-06, 3.00662286e-05, -0.000142456338, -0.000240916444,
		0.00719628902, -0.0525850132, -0.459180683, -1.15110803, -1,
	}
	tanhTail = []float32{
		-2.80449403e-05, 0.000453150744, -0.00246868283, 0.00376881822,
		0.00389731512, -0.0494838208, -0.459721357, -1.15106261, -1,
	}
)

const tailEnd = 6

// GELU applies the exact, erf form of the activation in place.
func GELU(x []float32) { gelu(x, erfTail) }

// GELUTanh applies the tanh form of the activation in place.
func GELUTanh(x []float32) { gelu(x, tanhTail) }

func gelu(x, tail []float32) {
	n := whole(x)
	active.gelu(x[:n], tail, constants, tailEnd, 0)
	plain.gelu(x[n:], tail, constants, tailEnd, 0)
}

// dip is a minimax fit of GELU(x) − x on [0, dipEnd], within 0.0002, and 0 at both ends.
var dip = []float32{0.000637522438, -0.0098513139, 0.0572044589, -0.13905241, 0.0416243368, 0.391528436, -0.500636847, 0}

const dipEnd = 4

// RoughGELU is either form, in half the time, for a result that will be rounded to a byte.
func RoughGELU(x []float32) {
	n := whole(x)
	active.roughGELU(x[:n], dip, constants, dipEnd, 0)
	plain.roughGELU(x[n:], dip, constants, dipEnd, 0)
}

// Add adds y to x.
func Add(x, y []float32) {
	n := whole(x)
	active.add(x[:n], y[:n], nil, 0, 0)
	plain.add(x[n:], y[n:], nil, 0, 0)
}

// Mul multiplies x by y, element by element.
func Mul(x, y []float32) {
	n := whole(x)
	active.mul(x[:n], y[:n], nil, 0, 0)
	plain.mul(x[n:], y[n:], nil, 0, 0)
}

// Scale multiplies x by f.
func Scale(x []float32, f float32) {
	n := whole(x)
	active.scale(x[:n], nil, nil, 0, f)
	plain.scale(x[n:], nil, nil, 0, f)
}

// LayerNorm brings x to zero mean and unit variance, then applies gain and bias.
func LayerNorm(x, gain, bias []float32, epsilon float32) {
	n, size := whole(x), float32(len(x))
	mean := (active.sum(x[:n], nil, nil, 0, 0).total() + plain.sum(x[n:], nil, nil, 0, 0).total()) / size
	squares := active.spread(x[:n], nil, nil, mean, 0).total() + plain.spread(x[n:], nil, nil, mean, 0).total()
	scale := float32(1 / math.Sqrt(float64(squares/size+epsilon)))
	active.normalize(x[:n], gain[:n], bias[:n], mean, scale)
	plain.normalize(x[n:], gain[n:], bias[n:], mean, scale)
}

// Softmax works in place. It overwrites the spare capacity of x up to a multiple of 16, which every row of a Matrix has.
func Softmax(x []float32) { SoftmaxRows(Matrix{x[:roundUp(len(x))], 1, len(x), 0}, 1) }

// SoftmaxRows is Softmax of sharpness times each row.
func SoftmaxRows(x Matrix, sharpness float32) {
	active.softmax(x.padded(), nil, constants, nil, 4*x.stride, 0, x.rows, roundUp(x.cols), 0, sharpness*math.Log2E)
}

// padded fills the rows up to whole panels with numbers that a softmax ignores.
func (m Matrix) padded() []float32 {
	for row := range m.rows {
		spare := m.data[row*m.stride:][m.cols:roundUp(m.cols)]
		for i := range spare {
			spare[i] = -1e30
		}
	}
	return m.data
}

func (l lanes) total() float32 {
	return ((l[0] + l[1]) + (l[2] + l[3])) + ((l[4] + l[5]) + (l[6] + l[7])) +
		(((l[8] + l[9]) + (l[10] + l[11])) + ((l[12] + l[13]) + (l[14] + l[15])))
}

func whole(x []float32) int { return len(x) &^ (width - 1) }
func roundUp(n int) int     { return (n + width - 1) &^ (width - 1) }
