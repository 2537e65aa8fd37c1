package metrics

import (
	"maps"
	"math"
	"slices"
)

// A Sample is one metric's observations in one run, each under the key of its row.
type Sample struct {
	total
	keys         []uint64
	observations []Observation
}

// Add counts an observation. Those with one key, such as duplicates of a text, count as one cluster.
func (s *Sample) Add(key uint64, o Observation) {
	s.add(o)
	s.keys, s.observations = append(s.keys, key), append(s.observations, o)
}

// influence gives the metric, and tells how far each observation pulls it.
func (s *Sample) influence(pull func(key uint64, by float64)) float64 {
	n := float64(s.N)
	value, of := s.Sum/n, func(o Observation) float64 { return (o.Value - s.Sum/n) / n }
	switch s.observations[0].kind {
	case ratio:
		value, _ = s.ratio()
		of = func(o Observation) float64 { return (o.Value - float64(value*o.Other)) / s.Whole }
	case auroc:
		beaten := s.Histogram.placements()
		value, _ = s.Histogram.area()
		of = func(o Observation) float64 {
			return (beaten[binOf(o.Value)][realText] + 1 - beaten[binOf(o.Other)][randomText] - 2*value) / n
		}
	}
	for i, o := range s.observations {
		pull(s.keys[i], of(o))
	}
	return value
}

// A Difference is a metric in one run less the same in another.
type Difference struct {
	Value, Baseline   float64
	Change, Low, High float64
	// Paired counts the rows that both runs have.
	Paired int
}

// Differ compares two samples, neither empty, with an interval of the given confidence. A row in
// both counts by how its two observations differ, so what the runs share adds no noise.
func Differ(run, baseline *Sample, confidence float64) Difference {
	d, variance := differ(run, baseline)
	n := float64(max(2, min(run.N, baseline.N)))
	half := student(confidence, n-1) * math.Sqrt(variance*n/(n-1))
	d.Low, d.High = d.Change-half, d.Change+half
	return d
}

// DifferRates is Differ for a share of few rows, which may all have changed alike and so show no variance.
// As Bonett and Price do, it adds one row that got better and one that got worse.
func DifferRates(run, baseline *Sample, confidence float64) Difference {
	d, variance := differ(run, baseline)
	n := float64(min(run.N, baseline.N))
	centre := d.Change * n / (n + 2)
	square := func(x float64) float64 { return x * x }
	squares := variance*n*n + n*square(d.Change-centre) + square(1-centre) + square(1+centre)
	half := normalPoint(confidence) * math.Sqrt(squares) / (n + 2)
	d.Low, d.High = max(-1, centre-half), min(1, centre+half)
	return d
}

func normalPoint(confidence float64) float64 { return math.Sqrt2 * math.Erfinv(confidence) }

// student is the two-sided point of Student's t, by Cornish and Fisher's expansion to the second order.
func student(confidence, freedom float64) float64 {
	z := normalPoint(confidence)
	z3 := z * z * z
	z5 := z3 * z * z
	return z + (z3+z)/(4*freedom) + (5*z5+16*z3+3*z)/(96*freedom*freedom)
}

// FairCoinTail is the chance of at most so many heads.
func FairCoinTail(heads, tosses int64) (chance float64) {
	logFactorial := func(n int64) float64 {
		log, _ := math.Lgamma(float64(n + 1))
		return log
	}
	for k := range heads + 1 {
		chance += math.Exp(logFactorial(tosses) - logFactorial(k) - logFactorial(tosses-k) - float64(tosses)*math.Ln2)
	}
	return chance
}

func differ(run, baseline *Sample) (d Difference, variance float64) {
	pulls, sides := map[uint64]float64{}, map[uint64]int{}
	d.Value = run.influence(func(key uint64, by float64) { pulls[key], sides[key] = pulls[key]+by, sides[key]|1 })
	d.Baseline = baseline.influence(func(key uint64, by float64) { pulls[key], sides[key] = pulls[key]-by, sides[key]|2 })
	for _, key := range slices.Sorted(maps.Keys(pulls)) {
		if variance += float64(pulls[key] * pulls[key]); sides[key] == 3 {
			d.Paired++
		}
	}
	d.Change = d.Value - d.Baseline
	return d, variance
}
