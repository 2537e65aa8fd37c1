package gate

import (
	"cmp"
	"context"
	"fmt"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/review"
)

// confidenceOfEach goes by Bonferroni's rule, so that more metrics do not mean more false alarms.
func (r Rules) confidenceOfEach(matches []*match) float64 {
	intervals := 0
	for _, m := range matches {
		intervals += len(m.keys)
	}
	return r.confidenceAmong(intervals)
}

func (r Rules) confidenceAmong(intervals int) float64 {
	return 1 - (1-r.Confidence)/float64(max(1, intervals))
}

func (r Rules) bearable() findings.Tolerance {
	return findings.Tolerance{Any: r.Tolerance, Label: r.LabelTolerance}
}

// A Movement is how a metric of a run differs from the baseline's.
type Movement struct {
	Run *review.Run
	catalog.Metric
	// Label is empty for all rows.
	Label string
	metrics.Difference
	// Rows is the fewer that either run has it for.
	Rows int64
	// Paired are in both.
	Paired int64
	// IsBetter and IsWorse say that it has really moved to that side.
	IsBetter, IsWorse bool
}

// muchMore is how many times its old size a small rate must come to. One that has doubled is nearly always seen to reach that.
const muchMore = 1.5

// move is the only place that says whether a metric has really changed. Both runs must have it.
// It has if its whole interval lies beyond the tolerance. A rate of real mistakes, or of a label, also has if it has surely changed and is now of another size.
func (r Rules) move(m *match, key review.Key, paired *metrics.Paired, confidence float64) Movement {
	moved := Movement{Run: m.run, Metric: m.run.Kind.Metric(key.Metric), Difference: paired.Difference(confidence), Rows: paired.Fewer(), Paired: paired.Shared}
	tolerance := r.Tolerance
	if key.Slice != "" || key.Label != "" && len(r.Compare) == 0 {
		tolerance = max(r.Tolerance, r.LabelTolerance)
	}
	// A rise in a label's rate stands for worse, and its fall for better.
	way := float64(cmp.Or(moved.Better, catalog.Lower))
	gain, loss := min(way*moved.Low, way*moved.High), -max(way*moved.Low, way*moved.High)
	was, now := moved.Baseline, moved.Value
	if moved.Better == catalog.Higher {
		was, now = 1-was, 1-now
	}
	goesBySize := moved.OfMistakes || moved.IsOfALabel
	hasShrunk := goesBySize && r.bearable().HasGrown(gain, now, was)
	hasGrown := goesBySize && r.bearable().HasGrown(loss, was, now)
	moved.IsBetter = gain > tolerance || hasShrunk
	moved.IsWorse = loss > tolerance || hasGrown
	return moved
}

// Movements are for a report. They have the metrics that it shows of each job in both sets, as Check would judge them, and the rows whose label changed.
func (r Rules) Movements(ctx context.Context, now, was review.Set) (all []Movement, _ *review.Changes, _ error) {
	r.AllowMismatch = true
	var matches []*match
	for _, run := range now.ByAuthority() {
		if baseline := was.Of(run.Kind); baseline != nil && !run.Kind.HasCases() {
			m, err := r.match(ctx, run, baseline, now)
			if err != nil {
				return nil, nil, err
			}
			matches = append(matches, m)
		}
	}
	for _, m := range matches {
		var shown []review.Key
		for _, column := range m.run.Kind.ReportColumns {
			metric := m.run.Kind.Metric(column.Metric)
			// A rate that pools the edits moves with the choice of them.
			isPooledOtherwise := metric.Estimator == metrics.Ratio && m.run.Setting("edits") != m.baseline.Setting("edits")
			if key, err := complete(m.run, review.Key{Metric: column.Metric}, m.focus); err == nil && metric.Better != 0 && !isPooledOtherwise {
				shown = append(shown, key)
			}
		}
		if err := m.join(ctx, shown); err != nil {
			return nil, nil, err
		}
		for _, key := range shown {
			confidence := r.confidenceOfEach(matches)
			if key.Label != "" {
				confidence = r.confidenceAmong(len(m.labelKeys("")))
			}
			if paired := m.Of(key); paired.Fewer() > 0 {
				moved := r.move(m, key, paired, confidence)
				moved.Label = key.Label
				all = append(all, moved)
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
		results = append(results, r.eachLabel(m)...)
	}
	if m.isMonitor && len(r.Compare) == 0 {
		results = append(results, r.labelRates(m)...)
	}
	switch {
	case m.byAgreement && m.run.IsMultiLabel():
		results = append(results, r.keptEachLabel(m)...)
	case m.byAgreement:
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
	paired := m.Of(key)
	n := paired.Fewer()
	countsWork := m.run.Kind.Metric(key.Metric).RestsOnWork && key.Label == ""
	if countsWork && n > 0 && m.run.SameRows(m.baseline) {
		n = min(workDone(m.run), workDone(m.baseline))
	}
	if n < m.minRows {
		return Result{Run: m.run.Location, Check: m.checkOf(key), Detail: fmt.Sprintf("one of them has it for only %d rows; --min-rows is %d", n, m.minRows)}
	}
	moved := r.move(m, key, paired, confidence)
	result := r.resultOf(m, key, moved, moved.IsWorse)
	way := float64(moved.Better)
	if worst := -min(way*moved.Low, way*moved.High); !moved.IsWorse && worst > 0.1 {
		result.Detail += fmt.Sprintf("; so few rows cannot rule out a loss of %.0f points", 100*worst)
		if m.hasManyCopies() {
			result.Detail += ", since copies of a text count as one unless both runs have an --id-column"
		}
	}
	return result
}

// hasManyCopies reports whether over a twentieth of the paired rows were counted as one with another.
func (m *match) hasManyCopies() bool {
	different := agreementsOf(m.Moves[""])[""].Shared
	return 20*different < 19*m.Changes.Paired
}

func (m *match) checkOf(key review.Key) string {
	return key.String() + " against " + m.baseline.Location
}

// resultOf gives a miss in real mistakes, or in a label's rate, a key by which it can be accepted.
func (r Rules) resultOf(m *match, key review.Key, d Movement, isMiss bool) Result {
	result := Result{
		Run: m.run.Location, Check: m.checkOf(key), Passed: !isMiss, Value: &d.Value, Baseline: &d.Baseline, Low: &d.Low, High: &d.High,
		Detail: fmt.Sprintf("%s, was %s: %+.1f points (%+.1f to %+.1f)",
			terminal.Figure(key.Metric, &d.Value), terminal.Figure(key.Metric, &d.Baseline), 100*d.Change, 100*d.Low, 100*d.High),
	}
	if d.Paired > 0 {
		result.Detail += fmt.Sprintf(", with %d rows paired", d.Paired)
	}
	if isMiss && d.OfMistakes {
		result.Detail += growth(key, d)
	}
	if !isMiss || !d.OfMistakes && !d.IsOfALabel {
		return result
	}
	result.Key = catalog.Accuracy.Key(review.Key{Metric: key.Metric, Slice: key.Slice}.String(), key.Label)
	return r.accepting(result)
}

// growth says how many times as common such mistakes now are.
func growth(key review.Key, d Movement) string {
	was, now, what := 1-d.Baseline, 1-d.Value, "mistakes"
	if d.Better == catalog.Lower {
		was, now, what = d.Baseline, d.Value, "false alarms"
	}
	what = cmp.Or(map[string]string{"recall": "misses", "coverage": "unanswered rows"}[key.Metric], what)
	if was <= 0 || now < muchMore*was {
		return ""
	}
	return fmt.Sprintf("; %s are %.1f times as common", what, now/was)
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
