package kernel

import "math"

// Places in constants; gen/rows.go has the same.
const (
	zRounder = iota
	zFloor
	zNoSign
	zExp2
)

var constants = []float32{
	zRounder: 3 << 22, // adding it leaves the nearest integer in the low bits
	zFloor:   -60,     // far below rounding, and far above the slow denormals
	zNoSign:  math.Float32frombits(1<<31 - 1),
	// Minimax fit of 2^x on [-½, ½], highest term first; relative error 9e-8.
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

// Exponentiate is the softmax of sharpness·x, less the last step: it returns
// the factor that would make x sum to 1. It overwrites the spare capacity of x
// up to a multiple of 16, which every row of a Matrix has.
func Exponentiate(x []float32, sharpness float32) float32 {
	var factor [1]float32
	ExponentiateRows(Matrix{x[:roundUp(len(x))], 1, len(x), 0}, sharpness, factor[:])
	return factor[0]
}

// ExponentiateRows sets a factor for each row. It takes each step for all the rows, so that a short one need not wait for its own last step.
func ExponentiateRows(x Matrix, sharpness float32, factors []float32) {
	padded := func(row int) []float32 { return x.Row(row)[:roundUp(x.cols)] }
	for row := range x.rows {
		spare := padded(row)[x.cols:]
		for i := range spare {
			spare[i] = -math.MaxFloat32
		}
	}
	peaks := factors
	for row := range x.rows {
		// The lanes start at zero, so the peak is found as a height above the first value.
		first := padded(row)[0]
		peaks[row] = first + active.peak(padded(row), nil, nil, first, 0).largest()
	}
	for row := range x.rows {
		factors[row] = 1 / active.exp(padded(row), nil, constants, peaks[row], sharpness*math.Log2E).total()
	}
}

func (l lanes) total() float32 {
	return ((l[0] + l[1]) + (l[2] + l[3])) + ((l[4] + l[5]) + (l[6] + l[7])) +
		(((l[8] + l[9]) + (l[10] + l[11])) + ((l[12] + l[13]) + (l[14] + l[15])))
}

// largest is of lanes that are not negative, whose bits are in the order of their values.
func (l lanes) largest() float32 {
	ofFour := func(i int) int32 {
		bits := func(j int) int32 { return int32(math.Float32bits(l[i+j])) }
		return max(max(bits(0), bits(1)), max(bits(2), bits(3)))
	}
	return math.Float32frombits(uint32(max(max(ofFour(0), ofFour(4)), max(ofFour(8), ofFour(12)), 0)))
}

func whole(x []float32) int { return len(x) &^ (width - 1) }
func roundUp(n int) int     { return (n + width - 1) &^ (width - 1) }
