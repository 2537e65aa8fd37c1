// Package fmath is arithmetic that gives the same bits on every CPU. The
// standard math.Exp and math.Log do not, and arm64 fuses x*y+z unless the
// product is wrapped in a conversion.
package fmath

import "math"

// Exp is e to the x, within a few units in the last place.
func Exp(x float64) float64 {
	switch {
	case x == 0: // as every softmax has
		return 1
	case x < -746:
		return 0
	case x > 710:
		return math.Inf(1)
	case math.IsNaN(x):
		return x
	}
	// ln 2 in two parts, the first short enough that k times it is exact.
	const ln2High = 0x1.62e42feep-1
	k := math.RoundToEven(x * math.Log2E)
	r := x - float64(k*ln2High) - float64(k*(math.Ln2-ln2High))
	sum := 1.0
	for n := 13; n > 0; n-- {
		sum = 1 + float64(sum*r)/float64(n)
	}
	return math.Ldexp(sum, int(k))
}

// Log is the natural logarithm of x, within a few units in the last place.
func Log(x float64) float64 {
	if x <= 0 || math.IsInf(x, 1) || math.IsNaN(x) {
		return math.Log(x)
	}
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = 2*m, k-1
	}
	// log m is 2·atanh(s), whose series is short because |s| < 0.18.
	s := (m - 1) / (m + 1)
	var sum float64
	for n := 21; n > 0; n -= 2 {
		sum = 1/float64(n) + float64(sum*float64(s*s))
	}
	return float64(2*s*sum) + float64(float64(k)*math.Ln2)
}

// Sincos is the sine and cosine of x, within 1e-10 for x up to 200,000.
func Sincos(x float64) (sin, cos float64) {
	r := x - float64(math.RoundToEven(x/(2*math.Pi))*(2*math.Pi))
	sin, cos = 1, 1
	for n := 28.0; n > 0; n -= 2 {
		sin, cos = 1-float64(sin*r*r)/(n*(n+1)), 1-float64(cos*r*r)/(n*(n-1))
	}
	return sin * r, cos
}

// Softmax turns logits into probabilities.
func Softmax(logits []float32) []float64 {
	top := float64(logits[Argmax(logits)])
	p := make([]float64, len(logits))
	var sum float64
	for i, z := range logits {
		p[i] = Exp(float64(z) - top)
		sum += p[i]
	}
	for i := range p {
		p[i] /= sum
	}
	return p
}

// Argmax is the index of the first largest logit.
func Argmax(logits []float32) int {
	best := 0
	for i, z := range logits {
		if z > logits[best] {
			best = i
		}
	}
	return best
}

// Margin is how far logit i lies above the largest of the others.
func Margin(logits []float32, i int) float64 {
	rival := float32(-math.MaxFloat32)
	for j, z := range logits {
		if j != i {
			rival = max(rival, z)
		}
	}
	return float64(logits[i]) - float64(rival)
}
