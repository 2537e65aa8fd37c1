package review

import (
	"context"

	"github.com/drivel-go/drivel/internal/method/metrics"
)

// A Key names a metric, overall or for one label.
type Key struct{ Metric, Label string }

func (k Key) String() string {
	if k.Label == "" {
		return k.Metric
	}
	return k.Metric + ":" + k.Label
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
	byID := r.PairsByID(baseline)
	runs, restrict := [2]*Run{r, baseline}, !r.SameRows(baseline)
	sides := map[uint64]int{}
	for side := 0; restrict && side < 2; side++ {
		if err := runs[side].Observe(ctx, byID, func(row uint64, _ metrics.Observation) { sides[row] |= 1 << side }); err != nil {
			return nil, err
		}
	}
	pairs := map[Key]*Pair{}
	for _, key := range keys {
		pairs[key] = new(Pair)
	}
	for side, run := range runs {
		err := run.Observe(ctx, byID, func(row uint64, o metrics.Observation) {
			add := func(label string) {
				if p := pairs[Key{o.Metric, label}]; p != nil && (!restrict || sides[row] == 3) {
					[2]*metrics.Sample{&p.Run, &p.Baseline}[side].Add(row, o)
				}
			}
			if add(""); side == 1 {
				o.Label = names[o.Label]
			}
			if o.Label != "" {
				add(o.Label)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return pairs, nil
}
