package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/review"
)

func (r Rules) compare(ctx context.Context, m match, confidence float64) (results []Result, _ error) {
	keys := m.keys
	if m.byLabel {
		keys = slices.Concat(keys, accuracyKeys(m.run))
	}
	pairs, err := m.run.Pairs(ctx, m.baseline, m.names, keys)
	if err != nil {
		return nil, err
	}
	for _, key := range m.keys {
		results = append(results, r.compareMetric(m, key, pairs[key], confidence))
	}
	if m.byLabel {
		results = append(results, r.lostLabels(m, pairs)...)
	}
	if m.byAgreement {
		kept, err := r.keptLabels(ctx, m)
		if err != nil {
			return nil, err
		}
		results = append(results, kept)
	}
	for _, b := range r.Bounds {
		if b.Metric == driftMetric && m.run.Kind == catalog.Sensitivity {
			results = append(results, drift(ctx, m, b))
		}
	}
	return results, nil
}

func (r Rules) compareMetric(m match, key review.Key, p *review.Pair, confidence float64) Result {
	n := min(p.Run.N, p.Baseline.N)
	metric := m.run.Kind.Metric(key.Metric)
	countsWork := metric.RestsOnWork && key.Label == ""
	if countsWork && n > 0 && m.run.SameRows(m.baseline) {
		n = min(workDone(m.run), workDone(m.baseline))
	}
	if n < m.minRows {
		return Result{Run: m.run.Location, Check: m.checkOf(key), Detail: fmt.Sprintf("one of them has it for only %d rows; --min-rows is %d", n, m.minRows)}
	}
	way := float64(metric.Better)
	d := metrics.Differ(&p.Run, &p.Baseline, confidence)
	result := m.difference(key, d)
	result.Passed = max(way*d.Low, way*d.High) >= -r.Tolerance
	if worst := -min(way*d.Low, way*d.High); result.Passed && worst > 0.1 {
		result.Detail += fmt.Sprintf("; so few rows cannot rule out a loss of %.0f points", 100*worst)
	}
	return result
}

func (m match) checkOf(key review.Key) string {
	return key.String() + " against " + m.baseline.Location
}

// difference is a result that has not passed.
func (m match) difference(key review.Key, d metrics.Difference) Result {
	return Result{
		Run: m.run.Location, Check: m.checkOf(key), Value: &d.Value, Baseline: &d.Baseline, Low: &d.Low, High: &d.High,
		Detail: fmt.Sprintf("%s, was %s: %+.1f points (%+.1f to %+.1f), with %d rows paired",
			terminal.Figure(key.Metric, &d.Value), terminal.Figure(key.Metric, &d.Baseline), 100*d.Change, 100*d.Low, 100*d.High, d.Paired),
	}
}

func drift(ctx context.Context, m match, b Bound) Result {
	d, err := review.DriftOf(ctx, m.run, m.baseline)
	if err != nil {
		result := b.judge(m.run, nil)
		result.Detail = err.Error()
		return result
	}
	result := b.judge(m.run, &d.KL)
	result.Detail = fmt.Sprintf("%.4f nats", d.KL)
	return result
}
