package metrics

import "github.com/drivel-go/drivel/schemas"

// An Observation is what one row gives to one metric.
type Observation struct {
	Metric string
	// Label is empty for a row that counts only overall.
	Label string
	Value float64
	// Other is the whole of which Value is a part, or the random text's margin beside the original's.
	Other float64
	kind  kind
}

// A group is where one row counts: overall, and under its label if it has one.
type group struct {
	label string
	see   func(Observation)
}

func groupOf(see func(Observation), labels ...*string) group {
	for _, label := range labels {
		if label != nil {
			return group{*label, see}
		}
	}
	return group{"", see}
}

func (g group) add(metric string, value float64) {
	g.see(Observation{Metric: metric, Label: g.label, Value: value})
}

func (g group) addIf(metric string, yes bool) {
	if yes {
		g.add(metric, 1)
	} else {
		g.add(metric, 0)
	}
}

func (g group) addRatio(metric string, part, whole float64) {
	if whole > 0 {
		g.see(Observation{metric, g.label, part, whole, ratio})
	}
}

func (g group) addMargins(metric string, original, random float64) {
	g.see(Observation{metric, g.label, original, random, auroc})
}

// Defaults are labels to which nonsense may rightly fall. Rows that the model gives one of
// them say nothing of rubbish, and a random text that gets one counts as refused.
type Defaults map[string]bool

// Observe tells what a slice of any table's rows gives to its metrics. One input row's perturbations must come together.
func (d Defaults) Observe(rows any, see func(Observation)) {
	switch rows := rows.(type) {
	case []schemas.Prediction:
		for _, r := range rows {
			if g := example(see, r.Example, r.Predicted, r.Truncated); r.Confidence != nil {
				g.add("confidence", *r.Confidence)
			}
		}
	case []schemas.Rubbish:
		for i := range rows {
			d.rubbish(see, &rows[i])
		}
	case []schemas.Transfer:
		for _, r := range rows {
			if !d[*r.Label] {
				transfer(see, r)
			}
		}
	case []schemas.Perturbation:
		perturbations(see, rows)
	}
}

// Add counts a slice of rows of any table.
func (t Tally) Add(rows any) {
	Defaults{}.Observe(rows, t.Record)
	switch rows := rows.(type) {
	case []schemas.Prediction:
		for _, r := range rows {
			t.confusion(r.Label, r.Predicted)
		}
	case []schemas.Rubbish:
		for i, r := range rows {
			t.confusion(r.Label, r.OriginalPredicted)
			t.cues(&rows[i])
		}
	case []schemas.Word:
		for _, w := range rows {
			t.word(w)
		}
	}
}

// Record counts an observation overall and under its label.
func (t Tally) Record(o Observation) {
	if t.at("", o.Metric).add(o); o.Label != "" {
		t.at(o.Label, o.Metric).add(o)
	}
}

func (t *total) add(o Observation) {
	if t.N++; o.kind == auroc {
		t.Histogram.put(binOf(o.Value), realText, 1)
		t.Histogram.put(binOf(o.Other), randomText, 1)
		return
	}
	t.Sum, t.Squares = t.Sum+o.Value, t.Squares+float64(o.Value*o.Value)
	t.Whole, t.WholeSquares, t.Products = t.Whole+o.Other, t.WholeSquares+float64(o.Other*o.Other), t.Products+float64(o.Value*o.Other)
}
