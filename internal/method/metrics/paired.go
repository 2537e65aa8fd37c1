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
	switch s.observations[0].estimator {
	case Ratio:
		value, _ = s.ratio()
		of = func(o Observation) float64 { return (o.Value - float64(value*o.Other)) / s.Whole }
	case AUROC:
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
	half := 1.0 // one row says nothing of the spread
	if n := min(run.N, baseline.N); n > 1 {
		half = student(confidence, n-1) * math.Sqrt(variance*float64(n)/float64(n-1))
	}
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

// Changes counts the rows of both samples whose value fell, and those whose value rose.
func Changes(run, baseline *Sample) (fell, rose int64) {
	before := map[uint64]float64{}
	for i, key := range baseline.keys {
		before[key] = baseline.observations[i].Value
	}
	for i, key := range run.keys {
		was, paired := before[key]
		delete(before, key)
		if is := run.observations[i].Value; paired && is < was {
			fell++
		} else if paired && is > was {
			rose++
		}
	}
	return fell, rose
}

func normalPoint(confidence float64) float64 { return math.Sqrt2 * math.Erfinv(confidence) }

// student is the two-sided point of Student's t.
func student(confidence float64, freedom int64) float64 {
	const exactUpTo = 100
	if freedom > exactUpTo {
		z := normalPoint(confidence)
		return z + (z*z*z+z)/float64(4*freedom)
	}
	// With t = √freedom·tan θ, the density is a power of cos θ, whose integral has a recurrence.
	integral := func(angle float64) float64 {
		sum, power := angle, int64(0)
		if freedom%2 == 0 {
			sum, power = math.Sin(angle), 1
		}
		for power += 2; power < freedom; power += 2 {
			n := float64(power)
			sum = (math.Pow(math.Cos(angle), n-1)*math.Sin(angle) + (n-1)*sum) / n
		}
		return sum
	}
	low, high, wanted := 0.0, math.Pi/2, confidence*integral(math.Pi/2)
	for range 50 {
		if middle := (low + high) / 2; integral(middle) < wanted {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Sqrt(float64(freedom)) * math.Tan(low)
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
