package metrics

import (
	"cmp"
	"math"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// The two runs of a comparison.
const (
	Later = iota
	Earlier
)

// Paired is one metric in two runs, whose rows are added in clusters. It holds only sums.
type Paired struct {
	Estimator Estimator
	sides     [2]side
	// products are of each cluster's part and whole in each run, with each other.
	products [4][4]float64
	// Shared counts the clusters that both runs have. In Fell and Rose of them, the later run has a lower or a higher mean.
	Shared, Fell, Rose int64
	// Had counts those in which the earlier run's mean is above 0.
	Had int64
}

type side struct {
	total
	part, whole float64
	// all has an AUROC's margins from the whole run, and beaten their placements.
	all    histogram
	beaten map[uint32][2]float64
}

// Unpaired is a share of rows in two runs that have no row in common.
func Unpaired(later, earlier schemas.Metric) *Paired {
	p := &Paired{Estimator: Rate}
	for run, share := range [...]schemas.Metric{Later: later, Earlier: earlier} {
		held := int64(math.Round(optional.Value(share.Value) * float64(share.N)))
		for value, rows := range [...]int64{share.N - held, held} {
			var readings [2][]Reading
			readings[run] = []Reading{{Value: float64(value)}}
			p.AddAlike(Plain(rows), readings)
		}
	}
	return p
}

// Preview takes each of a run's readings, before any is added. An AUROC needs to know them all to place one.
func (p *Paired) Preview(run int, r Reading) {
	if p.Estimator == AUROC {
		p.sides[run].all.put(binOf(r.Value), realText, cmp.Or(r.Weight, 1))
		p.sides[run].all.put(binOf(r.Other), randomText, cmp.Or(r.Weight, 1))
	}
}

// linear makes any metric a ratio of sums, which moves with a reading as the metric does.
func (s *side) linear(e Estimator, r Reading) (part, whole float64) {
	weight := cmp.Or(r.Weight, 1)
	switch e {
	case Ratio:
		return float64(weight * r.Value), float64(weight * r.Other)
	case AUROC:
		if s.beaten == nil {
			s.beaten = s.all.placements()
		}
		return float64(weight * (s.beaten[binOf(r.Value)][realText] + 1 - s.beaten[binOf(r.Other)][randomText])), weight
	}
	return float64(weight * r.Value), weight
}

// Add counts a cluster: what one row, or all the copies of one text, gave in each run. Either may have nothing.
func (p *Paired) Add(readings [2][]Reading) { p.AddAlike(Plain(1), readings) }

// AddAlike counts some clusters that gave the same. Their weights multiply those of the readings.
func (p *Paired) AddAlike(clusters Mass, readings [2][]Reading) {
	var sums [4]float64
	for run := range readings {
		s := &p.sides[run]
		for _, r := range readings[run] {
			weight := cmp.Or(r.Weight, 1)
			s.N += clusters.N
			s.Weight += float64(clusters.Weight * weight)
			s.WeightSquares += float64(clusters.Squares * weight * weight)
			if p.Estimator == AUROC {
				s.Histogram.put(binOf(r.Value), realText, clusters.Weight*weight)
				s.Histogram.put(binOf(r.Other), randomText, clusters.Weight*weight)
			}
			part, whole := s.linear(p.Estimator, r)
			sums[2*run] += part
			sums[2*run+1] += whole
		}
		s.part += float64(clusters.Weight * sums[2*run])
		s.whole += float64(clusters.Weight * sums[2*run+1])
	}
	for i := range sums {
		for j := range sums {
			p.products[i][j] += float64(clusters.Squares * sums[i] * sums[j])
		}
	}
	if sums[1] == 0 || sums[3] == 0 {
		return
	}
	p.Shared += clusters.N
	if sums[2] > 0 {
		p.Had += clusters.N
	}
	switch now, was := sums[0]/sums[1], sums[2]/sums[3]; {
	case now < was:
		p.Fell += clusters.N
	case now > was:
		p.Rose += clusters.N
	}
}

// N counts a run's readings.
func (p *Paired) N(run int) int64 { return p.sides[run].N }

// Fewer is the N of the run that has fewer.
func (p *Paired) Fewer() int64 { return min(p.N(Later), p.N(Earlier)) }

// A Difference is a metric in one run less the same in another.
type Difference struct {
	Value, Baseline   float64
	Change, Low, High float64
}

// Difference has an interval of the given confidence. Each run must have a reading. A row in
// both counts by how its two readings differ, so what the runs share adds no noise.
func (p *Paired) Difference(confidence float64) Difference {
	var values [2]float64
	// pulls say how far each of a cluster's four sums moves the difference.
	var pulls [4]float64
	for run, sign := range [...]float64{Later: 1, Earlier: -1} {
		s := &p.sides[run]
		values[run] = s.part / s.whole
		pulls[2*run] = sign / s.whole
		pulls[2*run+1] = -sign * values[run] / s.whole
		if p.Estimator == AUROC {
			values[run], _ = s.Histogram.area(s.size())
		}
	}
	var variance float64
	for i := range pulls {
		for j := range pulls {
			variance += float64(pulls[i] * pulls[j] * p.products[i][j])
		}
	}
	d := Difference{Value: values[Later], Baseline: values[Earlier], Change: values[Later] - values[Earlier]}
	variance = max(0, variance)
	n := min(p.sides[Later].size(), p.sides[Earlier].size())
	if p.Estimator == Rate {
		return d.ofRates(variance, n, confidence)
	}
	half := 1.0 // one row says nothing of the spread
	if n >= 1.5 {
		half = student(confidence, n-1) * math.Sqrt(variance*n/(n-1))
	}
	d.Low = d.Change - half
	d.High = d.Change + half
	return d
}

// ofRates is for shares, whose few rows may all have changed alike and so show no variance.
// As Bonett and Price do, it adds one row that got better and one that got worse.
func (d Difference) ofRates(variance, n, confidence float64) Difference {
	centre := d.Change * n / (n + 2)
	square := func(x float64) float64 { return float64(x * x) }
	squares := float64(variance*n*n) + float64(n*square(d.Change-centre)) + square(1-centre) + square(1+centre)
	half := normalPoint(confidence) * math.Sqrt(squares) / (n + 2)
	d.Low = max(-1, centre-half)
	d.High = min(1, centre+half)
	return d
}
