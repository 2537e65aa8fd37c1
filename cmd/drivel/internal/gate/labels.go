package gate

import (
	"context"
	"fmt"
	"math"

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
func (r Rules) lostLabels(m match, pairs map[review.Key]*review.Pair) (misses []Result) {
	chance := r.chanceForEachLabel(m.run)
	for _, key := range accuracyKeys(m.run) {
		p := pairs[key]
		if p.Run.N == 0 || p.Baseline.N == 0 {
			continue
		}
		d := metrics.DifferRates(&p.Run, &p.Baseline, 1-chance)
		tolerance := max(r.Tolerance, r.LabelTolerance)
		muchWorse := d.High < -tolerance
		// A few rows are too few for an interval, but not to show that none of them is right any more.
		neverRight := d.Value == 0 && d.Baseline > tolerance && chanceOfNone(d.Baseline, p.Baseline.N, p.Run.N) < chance
		// Nor that a very large loss is more than chance.
		worse, better := metrics.Changes(&p.Run, &p.Baseline)
		collapsed := d.Change < -3*tolerance && metrics.FairCoinTail(better, worse+better) < 1-r.Confidence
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

// An agreement is what became of the rows to which the baseline gave one label, or any.
type agreement struct {
	// before and now count the rows that each run gave the label.
	before, now int64
	// Of the baseline's, shared are in both runs, and kept still get the label.
	shared, kept int64
}

// agreements are by the run's names for the labels, and under "" for all.
func (m match) agreements(ctx context.Context) (map[string]*agreement, error) {
	all := map[string]*agreement{"": {}}
	for _, label := range m.run.Labels {
		all[label] = new(agreement)
	}
	byID := m.run.PairsByID(m.baseline)
	earlier := map[uint64]string{}
	for p, err := range m.baseline.Predictions(ctx, byID) {
		if err != nil {
			return nil, err
		}
		if label := m.names[p.Predicted]; label != "" {
			earlier[p.Key] = label
			all[label].before++
			all[""].before++
		}
	}
	for p, err := range m.run.Predictions(ctx, byID) {
		if err != nil {
			return nil, err
		}
		all[""].now++
		if a := all[p.Predicted]; a != nil {
			a.now++
		}
		was, shared := earlier[p.Key]
		if !shared {
			continue
		}
		delete(earlier, p.Key) // equal texts count once
		for _, a := range []*agreement{all[""], all[was]} {
			a.shared++
			if was == p.Predicted {
				a.kept++
			}
		}
	}
	return all, nil
}

// keptLabels stands in for accuracy where there are no gold labels. It misses if most of a label's rows now get another, or if a label has gone.
func (r Rules) keptLabels(ctx context.Context, m match) (Result, error) {
	result := Result{Run: m.run.Location, Check: "labels kept from " + m.baseline.Location}
	agreements, err := m.agreements(ctx)
	if err != nil {
		return result, err
	}
	all, chance := agreements[""], r.chanceForEachLabel(m.run)
	for _, label := range append([]string{""}, m.run.RealLabels()...) {
		a := agreements[label]
		mostlyChanged := metrics.FairCoinTail(a.kept, a.shared) < chance
		hasGone := a.now == 0 && a.before >= tellingOthers && m.run.SameRows(m.baseline) && chanceOfNone(float64(a.before)/float64(all.before), all.before, all.now) < chance
		switch {
		case mostlyChanged && label == "":
			result.Detail = fmt.Sprintf("only %d of %d rows keep their label; are the model's labels swapped?", a.kept, a.shared)
		case mostlyChanged:
			result.Detail = fmt.Sprintf("only %d of the %d rows that were %q still are", a.kept, a.shared, label)
		case hasGone:
			result.Detail = fmt.Sprintf("%d rows were %q, and now none is", a.before, label)
		default:
			continue
		}
		return result, nil
	}
	result.Detail = fmt.Sprintf("%d of %d rows paired keep their label", all.kept, all.shared)
	if all.shared > 0 {
		result.Value = new(float64(all.kept) / float64(all.shared))
	}
	// Where nothing else is compared, too few rows would pass anything.
	result.Passed = all.shared >= m.minRows || len(m.keys) > 0
	if !result.Passed {
		result.Detail += fmt.Sprintf("; --min-rows is %d", m.minRows)
	}
	return result, nil
}
