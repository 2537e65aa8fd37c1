package policy

import (
	"math"
	"math/rand/v2"

	"github.com/drivel-go/drivel/internal/fmath"
)

// logGamma is the logarithm of a Gamma draw, by Marsaglia and Tsang's method.
// Libraries' samplers call math.Log and math.Exp, which differ between CPUs.
func logGamma(r *rand.Rand, shape float64) float64 {
	if shape < 1 {
		return logGamma(r, shape+1) + fmath.Log(1-r.Float64())/shape
	}
	d := shape - 1.0/3
	spread := math.Sqrt(9 * d)
	for {
		x := normal(r)
		v, square := 1+x/spread, float64(x*x)
		if v <= 0 {
			continue
		}
		v = float64(v * v * v)
		u := 1 - r.Float64()
		if u < 1-float64(0.0331*square*square) || fmath.Log(u) < float64(square/2)+float64(d*(1-v+fmath.Log(v))) {
			return fmath.Log(d * v)
		}
	}
}

// normal draws by the polar method.
func normal(r *rand.Rand) float64 {
	for {
		x, y := float64(2*r.Float64())-1, float64(2*r.Float64())-1
		if s := float64(x*x) + float64(y*y); s > 0 && s < 1 {
			return x * math.Sqrt(-2*fmath.Log(s)/s)
		}
	}
}
