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
func Differ(run, baseline *Sample, confidence float64) (d Difference) {
	pulls, sides := map[uint64]float64{}, map[uint64]int{}
	d.Value = run.influence(func(key uint64, by float64) { pulls[key], sides[key] = pulls[key]+by, sides[key]|1 })
	d.Baseline = baseline.influence(func(key uint64, by float64) { pulls[key], sides[key] = pulls[key]-by, sides[key]|2 })
	var variance float64
	for _, key := range slices.Sorted(maps.Keys(pulls)) {
		if variance += float64(pulls[key] * pulls[key]); sides[key] == 3 {
			d.Paired++
		}
	}
	// Student's t, to the first order in the smaller sample's size.
	n, z := float64(max(2, min(run.N, baseline.N))), math.Sqrt2*math.Erfinv(confidence)
	half := (z + (z*z*z+z)/(4*(n-1))) * math.Sqrt(variance*n/(n-1))
	d.Change = d.Value - d.Baseline
	d.Low, d.High = d.Change-half, d.Change+half
	return d
}
