package metrics

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestIntervalsAgainstPublishedValues(t *testing.T) {
	// Newcombe (1998), Statistics in Medicine 17, table II.
	for _, test := range [][4]float64{{81, 263, 0.2553, 0.3662}, {0, 20, 0, 0.1611}, {1, 29, 0.0061, 0.1718}} {
		if low, high := wilson(test[0]/test[1], test[1], normal95); math.Abs(low-test[2]) > 5e-5 || math.Abs(high-test[3]) > 5e-5 {
			t.Errorf("wilson%v = %v, %v", test, low, high)
		}
	}
	for freedom, want := range map[float64]float64{4: 2.776, 11: 2.201, 30: 2.042, 120: 1.980} {
		if got := student(0.95, freedom); math.Abs(got-want) > 0.003 {
			t.Errorf("student(0.95, %v) = %v, want %v", freedom, got, want)
		}
	}
}

func TestAUROC(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	// For exponential margins of means 3 and 1, the true area is 3/4.
	const trials, n = 400, 100
	covered := 0
	for range trials {
		tally, originals, randoms := Tally{}, make([]float64, n), make([]float64, n)
		for i := range n {
			originals[i], randoms[i] = 3*r.ExpFloat64(), r.ExpFloat64()
			Group{See: tally.Record}.AddMargins("m", originals[i], randoms[i])
		}
		wins := 0.0
		for i := range n * n {
			if originals[i/n] > randoms[i%n] {
				wins++
			}
		}
		m := tally.at("", "m").estimate(AUROC)
		if math.Abs(*m.Value-wins/(n*n)) > 3e-4 {
			t.Fatalf("area %v, but counting pairs gives %v", *m.Value, wins/(n*n))
		}
		if *m.Low <= 0.75 && 0.75 <= *m.High {
			covered++
		}
	}
	// Four standard errors of a 95% share of 400 trials are 4.4 points.
	if share := float64(covered) / trials; math.Abs(share-0.95) > 0.044 {
		t.Errorf("the interval covered the truth %.3f of the time", share)
	}
}

func TestARatiosVariance(t *testing.T) {
	tally := Tally{}
	Group{See: tally.Record}.AddRatio("m", 0.5, 1)
	Group{See: tally.Record}.AddRatio("m", 0, 3)
	// R is 0.5/4. The residuals are ±0.375, so the variance is 2·0.375²/4² · 2/1.
	if r, variance := tally[""]["m"].ratio(); r != 0.125 || variance != 0.03515625 {
		t.Errorf("got %v ± %v", r, variance)
	}
}
