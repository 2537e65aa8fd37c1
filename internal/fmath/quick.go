package fmath

import "math"

// QuickExp is Exp to the precision of a float32, and several times as fast. It takes x as no further than 700 from 0.
func QuickExp(x float64) float64 {
	x = max(-700, min(700, x))
	k := math.RoundToEven(x * math.Log2E)
	r := x - float64(k*math.Ln2)
	r2 := float64(r * r)
	low := 1 + r + float64(r2*(1./2+float64(r*(1./6))))
	high := 1./24 + float64(r*(1./120)) + float64(r2*(1./720+float64(r*(1./5040))))
	powerOfTwo := math.Float64frombits(uint64(int64(k)+1023) << 52)
	return float64((low + float64(float64(r2*r2)*high)) * powerOfTwo)
}

// QuickLog is Log to the precision of a float32. x must be finite, and at least 1e-300.
func QuickLog(x float64) float64 {
	// This leaves m between √½ and √2.
	k := int64(math.Float64bits(x)-math.Float64bits(math.Sqrt2/2)) >> 52
	m := math.Float64frombits(math.Float64bits(x) - uint64(k<<52))
	s := (m - 1) / (m + 1)
	s2 := float64(s * s)
	sum := 1 + float64(s2*(1./3)) + float64(float64(s2*s2)*(1./5+float64(s2*(1./7+float64(s2*(1./9))))))
	return float64(2*s*sum) + float64(float64(k)*math.Ln2)
}
