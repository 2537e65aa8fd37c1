package gate

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/suggest"
)

// namesOf lists, once each, what the kinds give.
func namesOf(of func(*catalog.Kind) []string) (names []string) {
	for _, kind := range catalog.All() {
		names = append(names, of(kind)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Usual lists the metrics that are held against a baseline unless others are named.
func Usual() []string { return namesOf(func(k *catalog.Kind) []string { return k.Usual }) }

// comparableMetrics lists all that may be named.
func comparableMetrics() []string {
	return namesOf(func(k *catalog.Kind) (names []string) {
		for _, m := range k.Metrics {
			if m.Better != 0 {
				names = append(names, m.Name)
			}
		}
		return names
	})
}

// A match is a run, its baseline, and the metrics that they are compared on.
type match struct {
	run, baseline *review.Run
	names         map[string]string
	keys          []review.Key
	// Each label's errors are compared if byLabel is set. Without gold labels, byAgreement compares the predictions themselves.
	byLabel, byAgreement bool
	// isMonitor says that they are of one model on other rows, so that only how often it gives each label is compared.
	isMonitor bool
	// focus has the labels that the model is there to catch.
	focus   []string
	minRows int64
	// Join is nil until the rows have been read.
	*review.Join
}

func (r Rules) againstBaselines(ctx context.Context, runs, baselines []*review.Run, o *Outcome) error {
	for _, key := range r.Compare {
		if names := comparableMetrics(); !slices.Contains(names, key.Metric) {
			return fault.Flag("compare", "is %q; it must be one of %s%s", key.Metric, strings.Join(names, ", "), suggest.Ending(key.Metric, names))
		}
		if err := checkKnown(runs, key, false); err != nil {
			return err
		}
	}
	matches, misses, err := r.matchAll(ctx, runs, baselines)
	if err != nil {
		return err
	}
	hasCases := slices.ContainsFunc(runs, func(run *review.Run) bool { return run.Kind.HasCases() })
	comparesAny := len(misses) > 0 || hasCases || slices.ContainsFunc(r.Bounds, func(b Bound) bool { return b.Metric == driftMetric })
	for _, m := range matches {
		comparesAny = comparesAny || len(m.keys) > 0 || m.byAgreement || len(r.Compare) == 0
	}
	if !comparesAny {
		return fault.Invalid("these runs have none of the metrics that are held against a baseline: %s", strings.Join(Usual(), ", "))
	}
	o.Results = append(o.Results, misses...)
	for _, m := range matches {
		if err := m.join(ctx, nil); err != nil {
			return err
		}
		baselineHealth := r.against(m.run, m.baseline).health(m.baseline)
		o.Results = append(o.Results, slices.DeleteFunc(baselineHealth, func(h Result) bool { return h.Passed })...)
		o.Results = append(o.Results, r.compare(ctx, m, r.confidenceOfEach(matches))...)
	}
	for _, set := range review.Sets(runs) {
		if changes := changesOf(set, matches); changes != nil {
			o.Changes = append(o.Changes, *changes)
		}
	}
	return nil
}

// join pairs the rows, for the match's metrics and some more.
func (m *match) join(ctx context.Context, more []review.Key) (err error) {
	if m.isMonitor {
		m.Join, err = m.run.SideBySide(ctx, m.baseline, m.names)
		return err
	}
	if m.run.IsMultiLabel() {
		more = slices.Concat(more, m.rateKeys(""))
	}
	m.Join, err = m.run.Join(ctx, m.baseline, m.names, slices.Concat(m.keys, more))
	return err
}

// changesOf are those of a set's main run, among the ones that share rows with their baselines. It is nil if none does.
func changesOf(set review.Set, matches []*match) *review.Changes {
	for _, run := range set.ByAuthority() {
		at := slices.IndexFunc(matches, func(m *match) bool { return m.run == run })
		if at >= 0 && !matches[at].isMonitor && !run.HasSeveralModels() && !run.Kind.DrawsOwnRows {
			return &matches[at].Changes
		}
	}
	return nil
}

// matchAll pairs each run with its baseline, and gives a miss for each cell that only one of two sweeps has.
func (r Rules) matchAll(ctx context.Context, runs, baselines []*review.Run) (matches []*match, misses []Result, _ error) {
	for _, run := range runs {
		baseline := counterpart(run, baselines)
		againstSweep := baseline != nil && baseline.Sweep != ""
		inSweep := run.Sweep != "" || againstSweep
		switch {
		case run.HasSeveralModels() && inSweep:
			// A sweep's transfers are of its own rubbish, which no other run has.
		case run.HasSeveralModels() && baseline == nil:
		case baseline == nil && inSweep:
			misses = append(misses, Result{Run: run.Location, Check: "it has a baseline", Detail: "no finished cell of that name"})
		case run.Kind.HasCases() && (baseline != nil || run.Audit != nil):
			// Its cases are held one by one.
		case baseline == nil && run.Audit != nil && slices.ContainsFunc(runs, func(other *review.Run) bool { return counterpart(other, baselines) != nil }):
			progress.Notef(ctx, "The baseline has no run of drivel %s, so that is not compared.", run.Command)
		case baseline == nil:
			return nil, nil, fault.Flag("baseline", "has no run of drivel %s to hold %s against", run.Command, run.Location)
		case r.monitors(review.SetOf(run, runs), baselines) && run.Kind.Derive == nil:
		default:
			m, err := r.match(ctx, run, baseline, runs)
			if err != nil {
				return nil, nil, err
			}
			matches = append(matches, m)
		}
	}
	for _, b := range baselines {
		ranAgain := slices.ContainsFunc(runs, func(run *review.Run) bool { return counterparts(run, b) })
		if b.Sweep != "" && !b.HasSeveralModels() && !ranAgain {
			misses = append(misses, Result{Run: b.Location, Check: "it was run again", Detail: "no finished cell of that name"})
		}
	}
	return matches, misses, nil
}

// counterparts are of one command and, where the baseline is a sweep, the same cell.
func counterparts(run, baseline *review.Run) bool {
	return run.Command == baseline.Command && (baseline.Sweep == "" || cmp.Or(run.Cell, filepath.Base(run.Location)) == baseline.Cell)
}

// counterpart is nil if there is none.
func counterpart(run *review.Run, baselines []*review.Run) *review.Run {
	at := slices.IndexFunc(baselines, func(b *review.Run) bool { return counterparts(run, b) })
	if at < 0 {
		return nil
	}
	return baselines[at]
}

// monitors reports whether a set's predictions are held against those of the same model on other rows.
func (r Rules) monitors(set review.Set, baselines []*review.Run) bool {
	run := set.Main()
	baseline := counterpart(run, baselines)
	return baseline != nil && run.Kind.Derive != nil && !r.AllowMismatch && !run.SameRows(baseline) && run.SameModel(baseline, "model")
}

func (r Rules) match(ctx context.Context, run, baseline *review.Run, among []*review.Run) (m *match, err error) {
	set := review.SetOf(run, among)
	m = &match{run: run, baseline: baseline, minRows: r.against(run, baseline).MinRows, isMonitor: r.monitors(set, []*review.Run{baseline})}
	if m.names, err = run.MatchLabels(m.baseline, r.LabelMap); err != nil {
		return m, err
	}
	if m.focus, err = focusOf(ctx, run); err != nil {
		return m, err
	}
	if len(r.Compare) == 0 && !m.isMonitor {
		m.chooseUsual(set)
	}
	unlike := run.Unlike(baseline)
	for _, key := range r.Compare {
		if metric := run.Kind.Metric(key.Metric); metric.Better != 0 && set.Giving(key.Metric) == run {
			if key, err = complete(run, key, m.focus); err != nil {
				return m, err
			}
			if m.isMonitor && !metric.OfMistakes {
				return m, fault.Flag("compare", "is %q, which needs the same rows in both runs", key.Metric)
			}
			m.addKey(key)
			unlike = append(unlike, run.UnlikeInstruments(baseline, metric)...)
		}
	}
	const remedy = "--allow-mismatch compares them anyway"
	switch {
	case r.AllowMismatch, m.isMonitor && len(unlike) == 0:
	case run.Kind.DrawsOwnRows:
		// Its findings are compared by their words, and a retrained model has another training set.
	case !run.SameRows(baseline) && !m.isMonitor:
		return m, fault.Invalid("%s and %s were run on different data; %s, on the rows that they share. Only the predictions of one model are compared across datasets", run.Location, baseline.Location, remedy)
	case len(unlike) > 0:
		return m, fault.Invalid("%s and %s differ in %s, which moves their metrics; %s", run.Location, baseline.Location, strings.Join(slices.Compact(unlike), ", "), remedy)
	}
	return m, nil
}

// addKey compares a metric for each of the run's models.
func (m *match) addKey(key review.Key) {
	for _, model := range m.run.Kind.Models(m.run.Settings) {
		key.Model = model
		m.keys = append(m.keys, key)
	}
}

func (m *match) chooseUsual(set review.Set) {
	// Data with no gold labels has no accuracy, and is not broken for that.
	m.byLabel = m.run.Metric("accuracy", "").Value != nil || m.baseline.Metric("accuracy", "").Value != nil
	for _, name := range m.run.Kind.Usual {
		if name != "accuracy" || m.byLabel {
			m.addKey(review.Key{Metric: name})
		}
	}
	// In an audit with gold labels, a run that has accuracy shows whether a change of label was for the better.
	labelledAudit := m.run.Kind.Metric("accuracy").Name == "" && m.run.Audit != nil && m.run.Setting("label_column") != "" && set.Giving("accuracy") != nil
	m.byAgreement = !m.byLabel && !labelledAudit && !m.run.HasSeveralModels() && !m.run.Kind.DrawsOwnRows
}
