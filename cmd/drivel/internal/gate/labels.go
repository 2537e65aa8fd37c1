package gate

import (
	"fmt"
	"math"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/review"
)

// An overall figure hides the loss of a rare label, and without gold labels hides any change of label at all.
// So each label is held against the baseline too. The labels share the Confidence among themselves.

func (r Rules) chanceForEachLabel(run *review.Run) float64 {
	return (1 - r.Confidence) / float64(len(run.RealLabels()))
}

func accuracyKeys(run *review.Run) (keys []review.Key) {
	for _, label := range run.RealLabels() {
		keys = append(keys, review.Key{Metric: "accuracy", Label: label})
	}
	return keys
}

// lostLabels gives a miss for each label whose accuracy is much worse than the baseline's.
func (r Rules) lostLabels(m *match) (misses []Result) {
	chance := r.chanceForEachLabel(m.run)
	for _, key := range accuracyKeys(m.run) {
		p := m.Metrics[key]
		if p.Fewer() == 0 {
			continue
		}
		d := p.Difference(1 - chance)
		tolerance := max(r.Tolerance, r.LabelTolerance)
		muchWorse := d.High < -tolerance
		// A few rows are too few for an interval, but not to show that none of them is right any more.
		neverRight := d.Value == 0 && d.Baseline > tolerance && chanceOfNone(d.Baseline, p.N(metrics.Earlier), p.N(metrics.Later)) < chance
		// Nor that a very large loss is more than chance.
		collapsed := d.Change < -3*tolerance && metrics.FairCoinTail(p.Rose, p.Fell+p.Rose) < 1-r.Confidence
		if muchWorse || neverRight || collapsed {
			misses = append(misses, m.difference(key, d))
		}
	}
	return misses
}

// chanceOfNone is that of no success in n trials, at a rate that was seen in some others. Laplace's rule keeps that from being certain.
func chanceOfNone(rate float64, seen, n int64) float64 {
	rate = (rate*float64(seen) + 1) / float64(seen+2)
	return math.Pow(1-rate, float64(n))
}

// keptLabels stands in for accuracy where there are no gold labels. It misses if most of a label's rows now get another, or if a label has gone.
func (r Rules) keptLabels(m *match) Result {
	result := Result{Run: m.run.Location, Check: "labels kept from " + m.baseline.Location}
	all, chance := m.Agreements[""], r.chanceForEachLabel(m.run)
	for _, label := range append([]string{""}, m.run.RealLabels()...) {
		a := m.Agreements[label]
		mostlyChanged := metrics.FairCoinTail(a.Kept, a.Shared) < chance
		hasGone := a.Now == 0 && a.Before >= catalog.TellingOthers && m.run.SameRows(m.baseline) && chanceOfNone(float64(a.Before)/float64(all.Before), all.Before, all.Now) < chance
		switch {
		case mostlyChanged && label == "":
			result.Detail = fmt.Sprintf("only %d of %d rows keep their label; are the model's labels swapped?", a.Kept, a.Shared)
		case mostlyChanged:
			result.Detail = fmt.Sprintf("only %d of the %d rows that were %q still are", a.Kept, a.Shared, label)
		case hasGone:
			result.Detail = fmt.Sprintf("%d rows were %q, and now none is", a.Before, label)
		default:
			continue
		}
		return result
	}
	result.Detail = fmt.Sprintf("%d of %d rows paired keep their label", all.Kept, all.Shared)
	if all.Shared > 0 {
		result.Value = new(float64(all.Kept) / float64(all.Shared))
	}
	// Where nothing else is compared, too few rows would pass anything.
	result.Passed = all.Shared >= m.minRows || len(m.keys) > 0
	if !result.Passed {
		result.Detail += fmt.Sprintf("; --min-rows is %d", m.minRows)
	}
	return result
}
