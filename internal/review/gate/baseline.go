package gate

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/metrics"
	"github.com/drivel-go/drivel/internal/report"
	"github.com/drivel-go/drivel/internal/review"
)

var (
	// usual are compared unless others are named.
	usual = []string{"accuracy", "rubbish_auroc", "confident_rubbish_rate", "flip_rate"}
	// better is the way in which each metric that can be compared improves.
	better = map[string]float64{
		"accuracy": 1, "rubbish_auroc": 1, "similarity": 1,
		"confident_rubbish_rate": -1, "confidence": -1, "random_confidence": -1, "modification_rate": -1, "words_changed": -1,
		"flip_rate": -1, "meaning_kept_rate": -1,
	}
)

// A match is a run, its baseline, and the metrics that they are compared on.
type match struct {
	run, baseline *review.Run
	names         map[string]string
	keys          []review.Key
}

func (r Rules) againstBaselines(ctx context.Context, runs, baselines []*review.Run) (results []Result, _ error) {
	for _, key := range r.Compare {
		if better[key.Metric] == 0 {
			return nil, fault.Invalid("--compare is %q; it must be one of %s", key.Metric, strings.Join(slices.Sorted(maps.Keys(better)), ", "))
		} else if err := known(runs, key, false); err != nil {
			return nil, err
		}
	}
	var matches []match
	checks := 0
	for _, run := range runs {
		at := slices.IndexFunc(baselines, func(b *review.Run) bool { return counterparts(run, b) })
		switch {
		case run.Command == "transfer":
		case at < 0 && run.Sweep != "":
			results = append(results, Result{Run: run.Location, Check: "it has a baseline", Detail: "no finished cell of that name"})
		case at < 0:
			return nil, fault.Invalid("--baseline has no run of drivel %s to hold %s against", run.Command, run.Location)
		default:
			m, err := r.match(run, baselines[at])
			if err != nil {
				return nil, err
			}
			matches, checks = append(matches, m), checks+len(m.keys)
		}
	}
	for _, b := range baselines {
		if b.Sweep != "" && b.Command != "transfer" && !slices.ContainsFunc(runs, func(run *review.Run) bool { return counterparts(run, b) }) {
			results = append(results, Result{Run: b.Location, Check: "it was run again", Detail: "no finished cell of that name"})
		}
	}
	if checks+len(results) == 0 && !slices.ContainsFunc(r.Bounds, func(b Bound) bool { return b.Metric == driftMetric }) {
		return nil, fault.Invalid("these runs have none of the metrics that are held against a baseline: %s", strings.Join(usual, ", "))
	}
	for _, m := range matches {
		// Bonferroni's rule, so that more metrics do not mean more false alarms.
		more, err := r.compare(ctx, m, 1-(1-r.Confidence)/float64(checks))
		if err != nil {
			return nil, err
		}
		results = slices.Concat(results, slices.DeleteFunc(r.health(m.baseline), func(h Result) bool { return h.Passed }), more)
	}
	return results, nil
}

// counterparts are of one command and, where the baseline is a sweep, the same cell.
func counterparts(run, baseline *review.Run) bool {
	return run.Command == baseline.Command && (baseline.Sweep == "" || filepath.Base(run.Location) == filepath.Base(baseline.Location))
}

func (r Rules) match(run, baseline *review.Run) (m match, err error) {
	m = match{run: run, baseline: baseline}
	if m.names, err = run.MatchLabels(m.baseline, r.LabelMap); err != nil {
		return m, err
	}
	const remedy = "--allow-mismatch compares them anyway"
	if unlike := run.Unlike(m.baseline); !r.AllowMismatch && !run.SameRows(m.baseline) {
		return m, fault.Invalid("%s and %s were run on different data; %s, on the rows that they share", run.Location, m.baseline.Location, remedy)
	} else if !r.AllowMismatch && len(unlike) > 0 {
		return m, fault.Invalid("%s and %s differ in %s, which moves their metrics; %s", run.Location, m.baseline.Location, strings.Join(unlike, ", "), remedy)
	}
	for _, key := range r.Compare {
		if run.Metric(key.Metric, "").Metric != "" {
			m.keys = append(m.keys, own(run, key))
		}
	}
	for _, name := range usual {
		// Data with no gold labels has no accuracy, and is not broken for that.
		unlabelled := name == "accuracy" && run.Metric(name, "").Value == nil && m.baseline.Metric(name, "").Value == nil
		if len(r.Compare) == 0 && run.Metric(name, "").Metric != "" && !unlabelled {
			m.keys = append(m.keys, review.Key{Metric: name})
		}
	}
	return m, nil
}

func (r Rules) compare(ctx context.Context, m match, confidence float64) (results []Result, _ error) {
	pairs, err := m.run.Pairs(ctx, m.baseline, m.names, m.keys)
	if err != nil {
		return nil, err
	}
	for _, key := range m.keys {
		p, result := pairs[key], Result{Run: m.run.Location, Check: key.String() + " against " + m.baseline.Location}
		if n := min(p.Run.N, p.Baseline.N); n < r.MinRows {
			result.Detail = fmt.Sprintf("one of them has it for only %d rows; --min-rows is %d", n, r.MinRows)
			results = append(results, result)
			continue
		}
		d, way := metrics.Differ(&p.Run, &p.Baseline, confidence), better[key.Metric]
		if m.run.Command == "predict" {
			way = 1 // there, confidence is on real text
		}
		result.Value, result.Baseline, result.Low, result.High = &d.Value, &d.Baseline, &d.Low, &d.High
		result.Passed = max(way*d.Low, way*d.High) >= -r.Tolerance
		result.Detail = fmt.Sprintf("%s, was %s: %+.1f points (%+.1f to %+.1f), with %d rows paired",
			report.Figure(key.Metric, &d.Value), report.Figure(key.Metric, &d.Baseline), 100*d.Change, 100*d.Low, 100*d.High, d.Paired)
		if worst := -min(way*d.Low, way*d.High); result.Passed && worst > 0.1 {
			result.Detail += fmt.Sprintf("; so few rows cannot rule out a loss of %.0f points", 100*worst)
		}
		results = append(results, result)
	}
	for _, b := range r.Bounds {
		if b.Metric == driftMetric && m.run.Command == "sensitivity" {
			results = append(results, drift(ctx, m, b))
		}
	}
	return results, nil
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
