package gate

import (
	"context"
	"fmt"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/review"
)

// confidenceOfEach goes by Bonferroni's rule, so that more metrics do not mean more false alarms.
func (r Rules) confidenceOfEach(matches []*match) float64 {
	intervals := 0
	for _, m := range matches {
		intervals += len(m.keys)
	}
	return 1 - (1-r.Confidence)/float64(max(1, intervals))
}

// A Movement is how a metric of a run differs from the baseline's.
type Movement struct {
	Run *review.Run
	catalog.Metric
	metrics.Difference
	// Rows is the fewer that either run has it for.
	Rows int64
	// IsBetter and IsWorse say that its whole interval lies more than the Tolerance to that side.
	IsBetter, IsWorse bool
}

// move is the only place that says whether a metric has really changed. Both runs must have it.
func (r Rules) move(m *match, key review.Key, confidence float64) Movement {
	paired := m.Metrics[key]
	moved := Movement{Run: m.run, Metric: m.run.Kind.Metric(key.Metric), Difference: paired.Difference(confidence), Rows: paired.Fewer()}
	way := float64(moved.Better)
	moved.IsBetter = min(way*moved.Low, way*moved.High) > r.Tolerance
	moved.IsWorse = max(way*moved.Low, way*moved.High) < -r.Tolerance
	return moved
}

// Movements are for a report. They have the metrics that it shows of each job in both sets, as Check would judge them, and the rows whose label changed.
func (r Rules) Movements(ctx context.Context, now, was review.Set) (all []Movement, _ *review.Changes, _ error) {
	r.AllowMismatch = true
	var matches []*match
	for _, run := range now.ByAuthority() {
		if baseline := was.Of(run.Kind); baseline != nil {
			m, err := r.match(run, baseline, now)
			if err != nil {
				return nil, nil, err
			}
			matches = append(matches, m)
		}
	}
	for _, m := range matches {
		var shown []review.Key
		for _, column := range m.run.Kind.ReportColumns {
			if m.run.Kind.Metric(column.Metric).Better != 0 {
				shown = append(shown, review.Key{Metric: column.Metric})
			}
		}
		if err := m.join(ctx, shown); err != nil {
			return nil, nil, err
		}
		for _, key := range shown {
			if m.Metrics[key].Fewer() > 0 {
				all = append(all, r.move(m, key, r.confidenceOfEach(matches)))
			}
		}
	}
	return all, changesOf(now, matches), nil
}

func (r Rules) compare(ctx context.Context, m *match, confidence float64) (results []Result) {
	for _, key := range m.keys {
		results = append(results, r.compareMetric(m, key, confidence))
	}
	if m.byLabel {
		results = append(results, r.lostLabels(m)...)
	}
	if m.byAgreement {
		results = append(results, r.keptLabels(m))
	}
	for _, b := range r.Bounds {
		if b.Metric == driftMetric && m.run.CanDrift() {
			results = append(results, drift(ctx, m, b))
		}
	}
	return results
}

func (r Rules) compareMetric(m *match, key review.Key, confidence float64) Result {
	n := m.Metrics[key].Fewer()
	countsWork := m.run.Kind.Metric(key.Metric).RestsOnWork && key.Label == ""
	if countsWork && n > 0 && m.run.SameRows(m.baseline) {
		n = min(workDone(m.run), workDone(m.baseline))
	}
	if n < m.minRows {
		return Result{Run: m.run.Location, Check: m.checkOf(key), Detail: fmt.Sprintf("one of them has it for only %d rows; --min-rows is %d", n, m.minRows)}
	}
	moved := r.move(m, key, confidence)
	result := m.difference(key, moved.Difference)
	result.Passed = !moved.IsWorse
	way := float64(moved.Better)
	if worst := -min(way*moved.Low, way*moved.High); result.Passed && worst > 0.1 {
		result.Detail += fmt.Sprintf("; so few rows cannot rule out a loss of %.0f points", 100*worst)
	}
	return result
}

func (m *match) checkOf(key review.Key) string {
	return key.String() + " against " + m.baseline.Location
}

// difference is a result that has not passed.
func (m *match) difference(key review.Key, d metrics.Difference) Result {
	return Result{
		Run: m.run.Location, Check: m.checkOf(key), Value: &d.Value, Baseline: &d.Baseline, Low: &d.Low, High: &d.High,
		Detail: fmt.Sprintf("%s, was %s: %+.1f points (%+.1f to %+.1f), with %d rows paired",
			terminal.Figure(key.Metric, &d.Value), terminal.Figure(key.Metric, &d.Baseline), 100*d.Change, 100*d.Low, 100*d.High, m.Metrics[key].Shared),
	}
}

func drift(ctx context.Context, m *match, b Bound) Result {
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
