package metrics

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Two models of equal worth, on samples that half overlap, must seldom be told apart, and a real gap must be covered.
func TestDifferencesCoverTheTruth(t *testing.T) {
	const trials, rows, lead = 600, 80, 0.5
	normal := func(z float64) float64 { return (1 + math.Erf(z/math.Sqrt2)) / 2 }
	for k, truth := range map[Estimator]float64{Fraction: lead, Ratio: lead, AUROC: normal((1+lead)/math.Sqrt(2.5)) - normal(1/math.Sqrt(2.5))} {
		r, covered := rand.New(rand.NewPCG(1, 2)), 0
		for range trials {
			paired := Paired{Estimator: k}
			clusters := make([][2][]Reading, 3*rows/2)
			for row := range clusters {
				shared, other := r.NormFloat64(), r.NormFloat64()
				for run, shift := range [...]float64{Later: lead, Earlier: 0} {
					o := Reading{Value: 1 + shift + shared + r.NormFloat64()/2, Other: other + r.NormFloat64()/2}
					if k == Ratio { // a share of a whole that varies
						o.Other = 10 + other
						o.Value = o.Other * (0.2 + shift + (shared+r.NormFloat64())/20)
					}
					if run == Later && row < rows || run == Earlier && row >= rows/2 {
						paired.Preview(run, o)
						clusters[row][run] = []Reading{o}
					}
				}
			}
			for _, cluster := range clusters {
				paired.Add(cluster)
			}
			if d := paired.Difference(0.95); d.Low <= truth && truth <= d.High && paired.Shared == rows/2 {
				covered++
			}
		}
		// Four standard errors, which a true 95% passes but once in 15,000.
		if off := math.Abs(float64(covered)/trials - 0.95); off > 4*math.Sqrt(0.95*0.05/trials) {
			t.Errorf("kind %d: %d of %d intervals cover the truth", k, covered, trials)
		}
	}
}

func TestPermutation(t *testing.T) {
	for name, c := range map[string]struct {
		counts map[[2]string]int
		want   map[string]string
	}{
		"swapped":  {map[[2]string]int{{"a", "b"}: 18, {"b", "a"}: 17, {"a", "a"}: 2}, map[string]string{"a": "b", "b": "a", "c": "c"}},
		"rotated":  {map[[2]string]int{{"a", "b"}: 20, {"b", "c"}: 20}, map[string]string{"a": "b", "b": "c", "c": "a"}},
		"right":    {map[[2]string]int{{"a", "a"}: 18, {"b", "b"}: 17, {"a", "b"}: 9}, nil},
		"guessing": {map[[2]string]int{{"a", "a"}: 240, {"b", "b"}: 240, {"a", "b"}: 260, {"b", "a"}: 260}, nil},
		"too few":  {map[[2]string]int{{"a", "b"}: 2, {"b", "a"}: 2}, nil},
	} {
		var confusions []Confusion
		for pair, n := range c.counts {
			confusions = append(confusions, Confusion{pair[0], pair[1], Plain(int64(n))})
		}
		if got, _ := Permutation([]string{"a", "b", "c"}, confusions); !cmp.Equal(got, c.want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestRatesOfFewRows(t *testing.T) {
	paired := Paired{Estimator: Rate}
	for range 10 {
		paired.Add([2][]Reading{Later: {{Value: 0}}, Earlier: {{Value: 1}}})
	}
	// Bonett and Price: with p = 1/12 better and q = 11/12 worse, p − q ± z·√((p + q − (p − q)²) / 12).
	want := -10.0/12 + 1.959964*math.Sqrt((1-100.0/144)/12)
	for _, d := range []Difference{paired.Difference(0.95), PairedBy([]Move{{"a", [2]string{Later: "b", Earlier: "a"}, Plain(10)}}, "accuracy", "").Difference(0.95)} {
		if math.Abs(d.High-want) > 1e-6 || d.Change != -1 {
			t.Errorf("got %+v, want it to end at %v", d, want)
		}
	}
	if got := FairCoinTail(2, 10); math.Abs(got-(1+10+45)/1024.0) > 1e-12 {
		t.Errorf("the chance of at most 2 heads in 10 is %v", got)
	}
}

func TestStudentsPoints(t *testing.T) {
	for freedom, want := range map[float64]float64{1e9: 2.576, 1: 63.657, 2: 9.925, 3: 5.841, 10: 3.169, 100: 2.626, 120: 2.617} {
		if got := student(0.99, freedom); math.Abs(got-want) > 1e-3 {
			t.Errorf("at %v degrees of freedom it is %v, and the tables have %v", freedom, got, want)
		}
	}
}
