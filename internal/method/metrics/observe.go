package metrics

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
type Reading struct{ Value, Other float64 }

// A Group is where one row counts: overall, and under its label if it has one.
type Group struct {
	Label, Model string
	See          func(Observation)
	// LabelOnly is for a row that counts under several labels, and must count overall just once.
	LabelOnly bool
}

// Add observes a value.
func (g Group) Add(metric string, value float64) {
	g.See(Observation{Metric: metric, Label: g.Label, Model: g.Model, Reading: Reading{Value: value}, LabelOnly: g.LabelOnly})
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
		g.See(Observation{metric, g.Label, g.Model, Reading{part, whole}, g.LabelOnly, Ratio})
	}
}

// AddMargins observes an AUROC.
func (g Group) AddMargins(metric string, original, random float64) {
	g.See(Observation{metric, g.Label, g.Model, Reading{original, random}, g.LabelOnly, AUROC})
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
	total.Sum += float64(n)
}

// Total is what Count has added up to.
func (t Tally) Total(metric string) int64 { return t.at("", metric).N }

func (t *total) add(o Observation) {
	t.N++
	if o.estimator == AUROC {
		t.Histogram.put(binOf(o.Value), realText, 1)
		t.Histogram.put(binOf(o.Other), randomText, 1)
		return
	}
	t.Sum += o.Value
	t.Squares += float64(o.Value * o.Value)
	t.Whole += o.Other
	t.WholeSquares += float64(o.Other * o.Other)
	t.Products += float64(o.Value * o.Other)
}
