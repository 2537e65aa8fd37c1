package metrics

import (
	"maps"
	"slices"

	"github.com/drivel-go/drivel/schemas"
)

// pairedF1 gives the F1 of a label in two runs or, with no label, the mean of all the labels'.
// F1 is no mean over rows, so each row stands in with its pseudo-value: the run's figure, plus the row's pull on that times the number of rows.
func pairedF1(moves []Move, label string) *Paired {
	runs := [2]f1Counts{Later: countF1(moves, Later, label), Earlier: countF1(moves, Earlier, label)}
	p := &Paired{Estimator: Mean}
	for _, m := range moves {
		var readings [2][]Reading
		for run, counts := range runs {
			if m.Gold != "" && m.Got[run] != "" && len(counts.labels) > 0 {
				readings[run] = []Reading{{Value: counts.pseudoValue(m.Gold, m.Got[run])}}
			}
		}
		p.AddAlike(m.Mass, readings)
	}
	return p
}

// f1Counts are the weights of one run's labelled rows. A label's F1 is twice its right over its named.
type f1Counts struct {
	// named counts a row once for its gold label, and once for the one that it got.
	right, named map[string]float64
	rows         float64
	// labels are those that count, in order, and mean is that of their F1s.
	labels []string
	mean   float64
}

func countF1(moves []Move, run int, only string) f1Counts {
	c := f1Counts{right: map[string]float64{}, named: map[string]float64{}}
	for _, m := range moves {
		got := m.Got[run]
		if m.Gold == "" || got == "" {
			continue
		}
		c.rows += m.Weight
		c.named[m.Gold] += m.Weight
		c.named[got] += m.Weight
		if got == m.Gold {
			c.right[got] += m.Weight
		}
	}
	maps.DeleteFunc(c.named, func(label string, _ float64) bool { return label == schemas.Abstained || only != "" && label != only })
	c.labels = slices.Sorted(maps.Keys(c.named))
	for _, label := range c.labels {
		c.mean += c.f1(label) / float64(len(c.labels))
	}
	return c
}

func (c f1Counts) f1(label string) float64 { return 2 * c.right[label] / c.named[label] }

func (c f1Counts) pseudoValue(gold, got string) float64 {
	var hit, pull float64
	if got == gold {
		hit = 1
	}
	for _, label := range [...]string{gold, got} {
		if c.named[label] > 0 {
			pull += (hit - c.f1(label)) / c.named[label]
		}
	}
	return c.mean + pull*c.rows/float64(len(c.labels))
}
