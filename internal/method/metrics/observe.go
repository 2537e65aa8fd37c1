package metrics

import "cmp"

// An Observation is what one input row gives to one metric.
type Observation struct {
	Metric string
	// Label is empty for a row that counts only overall.
	Label string
	// Model is set where a run has each metric once for each of several models.
	Model string
	Reading
	// LabelOnly is that of its Group.
	LabelOnly bool
	estimator Estimator
}

// A Reading is an observation's figures. Other is the whole of which Value is a part, or the random text's margin beside the original's.
// Weight is its row's, where 0 stands for 1.
type Reading struct{ Value, Other, Weight float64 }

// A Group is where one row counts: overall, and under its label if it has one.
type Group struct {
	Label, Model string
	// Weight is the row's, or 0.
	Weight float64
	See    func(Observation)
	// LabelOnly is for a row that counts under several labels, and must count overall just once.
	LabelOnly bool
}

// Add observes a value.
func (g Group) Add(metric string, value float64) {
	g.See(Observation{Metric: metric, Label: g.Label, Model: g.Model, Reading: Reading{value, 0, g.Weight}, LabelOnly: g.LabelOnly})
}

// AddIf observes 1 or 0.
func (g Group) AddIf(metric string, yes bool) {
	if yes {
		g.Add(metric, 1)
	} else {
		g.Add(metric, 0)
	}
}

// AddRatio observes a Ratio, unless the whole is 0.
func (g Group) AddRatio(metric string, part, whole float64) {
	if whole > 0 {
		g.See(Observation{metric, g.Label, g.Model, Reading{part, whole, g.Weight}, g.LabelOnly, Ratio})
	}
}

// AddMargins observes an AUROC.
func (g Group) AddMargins(metric string, original, random float64) {
	g.See(Observation{metric, g.Label, g.Model, Reading{original, random, g.Weight}, g.LabelOnly, AUROC})
}

// Record counts an observation overall and under its label.
func (t Tally) Record(o Observation) {
	name := totalName(o.Metric, o.Model)
	if !o.LabelOnly {
		t.at("", name).add(o)
	}
	if o.Label != "" {
		t.at(o.Label, name).add(o)
	}
}

// Count adds to a metric whose Estimator is Total.
func (t Tally) Count(metric string, n int64) {
	total := t.at("", metric)
	total.N += n
	total.Count += float64(n)
}

// Total is what Count has added up to.
func (t Tally) Total(metric string) int64 { return t.at("", metric).N }

func (t *total) add(o Observation) {
	weight := cmp.Or(o.Weight, 1)
	t.N++
	t.Count += o.Value
	t.Weight += weight
	t.WeightSquares += float64(weight * weight)
	switch o.estimator {
	case AUROC:
		t.Histogram.put(binOf(o.Value), realText, weight)
		t.Histogram.put(binOf(o.Other), randomText, weight)
	case Ratio:
		part, whole := float64(weight*o.Value), float64(weight*o.Other)
		t.Sum += part
		t.Squares += float64(part * part)
		t.Whole += whole
		t.WholeSquares += float64(whole * whole)
		t.Products += float64(part * whole)
	default:
		t.Sum += float64(weight * o.Value)
		t.Squares += float64(weight * o.Value * o.Value)
	}
}

// size is the number of rows of equal weight that would say as much: Kish's effective sample size.
func (t *total) size() float64 { return t.Weight * t.Weight / t.WeightSquares }
