package gate

import (
	"context"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/cmd/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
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
	// Each label's accuracy is compared if byLabel is set. Without gold labels, byAgreement compares the predictions themselves.
	byLabel, byAgreement bool
	minRows              int64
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
		baseline := counterpart(run, baselines)
		switch {
		case run.Command == "transfer" && (baseline == nil || run.Sweep+baseline.Sweep != ""):
			// A sweep's transfers are of its own rubbish, which no other run has.
		case baseline == nil && run.Sweep != "":
			results = append(results, Result{Run: run.Location, Check: "it has a baseline", Detail: "no finished cell of that name"})
		case baseline == nil:
			return nil, fault.Invalid("--baseline has no run of drivel %s to hold %s against", run.Command, run.Location)
		default:
			m, err := r.match(run, baseline)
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
	byAgreement := slices.ContainsFunc(matches, func(m match) bool { return m.byAgreement })
	if checks+len(results) == 0 && !byAgreement && !slices.ContainsFunc(r.Bounds, func(b Bound) bool { return b.Metric == driftMetric }) {
		return nil, fault.Invalid("these runs have none of the metrics that are held against a baseline: %s", strings.Join(usual, ", "))
	}
	for _, m := range matches {
		// Bonferroni's rule, so that more metrics do not mean more false alarms.
		more, err := r.compare(ctx, m, 1-(1-r.Confidence)/float64(max(1, checks)))
		if err != nil {
			return nil, err
		}
		results = slices.Concat(results, slices.DeleteFunc(r.against(m.run, m.baseline).health(m.baseline), func(h Result) bool { return h.Passed }), more)
	}
	return results, nil
}

// counterparts are of one command and, where the baseline is a sweep, the same cell.
func counterparts(run, baseline *review.Run) bool {
	return run.Command == baseline.Command && (baseline.Sweep == "" || filepath.Base(run.Location) == filepath.Base(baseline.Location))
}

// counterpart is nil if there is none.
func counterpart(run *review.Run, baselines []*review.Run) *review.Run {
	at := slices.IndexFunc(baselines, func(b *review.Run) bool { return counterparts(run, b) })
	if at < 0 {
		return nil
	}
	return baselines[at]
}

// unchanged reports whether there is a baseline, and it was made with the very same models.
func unchanged(run, baseline *review.Run) bool {
	if baseline == nil {
		return false
	}
	for role := range run.Models {
		if role != "scout" && !run.SameModel(baseline, role) {
			return false
		}
	}
	return true
}

// against gives the rules for a run that has this baseline, which may be nil. The same models
// with the same figures on the same rows have not got worse, so any number of rows is enough to pass them.
func (r Rules) against(run, baseline *review.Run) Rules {
	if unchanged(run, baseline) && run.SameRows(baseline) && sameFigures(run, baseline) {
		r.MinRows = 1
	}
	return r
}

// sameFigures shows what a manifest cannot: that a model behind a URL is the same on these rows too.
func sameFigures(run, baseline *review.Run) bool {
	type place struct{ metric, label, model string }
	placeOf := func(m schemas.Metric) place { return place{m.Metric, optional.Value(m.Label), optional.Value(m.Model)} }
	figures := map[place]schemas.Metric{}
	for _, m := range run.Summary {
		figures[placeOf(m)] = m
	}
	return !slices.ContainsFunc(baseline.Summary, func(was schemas.Metric) bool {
		is := figures[placeOf(was)]
		return is.N != was.N || math.Abs(optional.Value(is.Value)-optional.Value(was.Value)) > 1e-9
	})
}

func (r Rules) match(run, baseline *review.Run) (m match, err error) {
	m = match{run: run, baseline: baseline, minRows: r.against(run, baseline).MinRows}
	if m.names, err = run.MatchLabels(m.baseline, r.LabelMap); err != nil {
		return m, err
	}
	if len(r.Compare) == 0 {
		m.chooseUsual()
	}
	unlike := run.Unlike(baseline)
	for _, key := range r.Compare {
		if run.Metric(key.Metric, "").Metric != "" {
			m.keys = append(m.keys, own(run, key))
			unlike = append(unlike, run.UnlikeInstruments(baseline, key.Metric)...)
		}
	}
	const remedy = "--allow-mismatch compares them anyway"
	switch {
	case r.AllowMismatch:
	case !run.SameRows(baseline):
		return m, fault.Invalid("%s and %s were run on different data; %s, on the rows that they share", run.Location, baseline.Location, remedy)
	case len(unlike) > 0:
		return m, fault.Invalid("%s and %s differ in %s, which moves their metrics; %s", run.Location, baseline.Location, strings.Join(slices.Compact(unlike), ", "), remedy)
	}
	return m, nil
}

func (m *match) chooseUsual() {
	if m.run.Command == "transfer" {
		for _, target := range m.run.Targets() {
			m.keys = append(m.keys, review.Key{Metric: metrics.TransferRate(target)})
		}
		return
	}
	// Data with no gold labels has no accuracy, and is not broken for that.
	m.byLabel = m.run.Metric("accuracy", "").Value != nil || m.baseline.Metric("accuracy", "").Value != nil
	for _, name := range usual {
		if m.run.Metric(name, "").Metric != "" && (name != "accuracy" || m.byLabel) {
			m.keys = append(m.keys, review.Key{Metric: name})
		}
	}
	// In an audit with gold labels, the other run shows whether a change of label was for the better.
	labelledAudit := m.run.Command == "sensitivity" && m.run.Setting("label_column") != "" && m.run.Setting("cover_labels") != ""
	m.byAgreement = !m.byLabel && !labelledAudit
}
