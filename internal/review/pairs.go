package review

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/method/metrics"
)

// A Key names a metric, overall or for one label. Model is set where a run has several.
type Key struct{ Metric, Label, Model string }

func (k Key) String() string {
	name := k.Metric
	if k.Label != "" {
		name += ":" + k.Label
	}
	if k.Model != "" {
		name += " of " + k.Model
	}
	return name
}

// A Pair is each run's observations of a metric.
type Pair struct{ Run, Baseline metrics.Sample }

// PairsByID reports whether two runs' rows are matched by id, and not by text.
func (r *Run) PairsByID(other *Run) bool {
	return r.Setting("id_column") != "" && other.Setting("id_column") != ""
}

// Pairs reads two runs' observations of some metrics. names is from MatchLabels. Where
// the runs are not of the SameRows, only the rows that both have count.
func (r *Run) Pairs(ctx context.Context, baseline *Run, names map[string]string, keys []Key) (map[Key]*Pair, error) {
	counts, err := r.countedRows(ctx, baseline)
	if err != nil {
		return nil, err
	}
	pairs := map[Key]*Pair{}
	for _, key := range keys {
		pairs[key] = new(Pair)
	}
	// add enters an observation on one side of its pairs: the overall one, and its label's.
	add := func(side func(*Pair) *metrics.Sample, row uint64, o metrics.Observation) {
		for _, label := range slices.Compact([]string{"", o.Label}) {
			if p := pairs[Key{o.Metric, label, o.Model}]; p != nil && counts(row) {
				side(p).Add(row, o)
			}
		}
	}
	byID := r.PairsByID(baseline)
	err = r.Observe(ctx, byID, func(row uint64, o metrics.Observation) {
		add(func(p *Pair) *metrics.Sample { return &p.Run }, row, o)
	})
	if err != nil {
		return nil, err
	}
	return pairs, baseline.Observe(ctx, byID, func(row uint64, o metrics.Observation) {
		o.Label = names[o.Label]
		add(func(p *Pair) *metrics.Sample { return &p.Baseline }, row, o)
	})
}

// countedRows gives the test of whether a row counts in a comparison.
func (r *Run) countedRows(ctx context.Context, baseline *Run) (func(row uint64) bool, error) {
	if r.SameRows(baseline) {
		return func(uint64) bool { return true }, nil
	}
	byID := r.PairsByID(baseline)
	inBoth := map[uint64]bool{}
	if err := r.Observe(ctx, byID, func(row uint64, _ metrics.Observation) { inBoth[row] = false }); err != nil {
		return nil, err
	}
	err := baseline.Observe(ctx, byID, func(row uint64, _ metrics.Observation) {
		if _, inRun := inBoth[row]; inRun {
			inBoth[row] = true
		}
	})
	return func(row uint64) bool { return inBoth[row] }, err
}
