package review

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/io/rundir"
)

// MatchLabels gives the baseline's labels by the run's names for them. They must be the same set.
func (r *Run) MatchLabels(baseline *Run, same map[string]string) (map[string]string, error) {
	ours, theirs := r.RealLabels(), baseline.RealLabels()
	if len(ours) != len(theirs) {
		return nil, fault.Invalid("%s has the labels %q and %s has %q, so they cannot be compared", r.Location, ours, baseline.Location, theirs)
	}
	matched, err := labels.Match(theirs, ours, same)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be compared with %s: %w", r.Location, baseline.Location, err)
	}
	// A gold label that neither model has stands for itself.
	for _, gold := range baseline.LabelValues {
		if gold != "" && !slices.Contains(baseline.Labels, gold) {
			matched[gold] = gold
		}
	}
	for _, value := range slices.Sorted(maps.Keys(r.LabelValues)) {
		if was, is := baseline.LabelValues[value], r.LabelValues[value]; was != "" && matched[was] != is && r.sameData(baseline) {
			return nil, fault.Invalid("%s read the gold label %q as %q and %s as %q, so they cannot be compared", r.Location, value, is, baseline.Location, was)
		}
	}
	return matched, nil
}

// SameRows reports whether two runs drew their samples from the same rows.
func (r *Run) SameRows(other *Run) bool {
	sameData := r.InputDigest == other.InputDigest || r.sameData(other)
	return sameData && strings.EqualFold(r.Setting("only_label"), other.Setting("only_label")) &&
		r.Setting("max_text_words") == other.Setting("max_text_words")
}

// sameData compares the texts and label values.
func (r *Run) sameData(other *Run) bool {
	return r.DataDigest != "" && r.DataDigest == other.DataDigest
}

// SameModel reports whether the models in one role of two runs are the same, as far as their manifests show.
func (r *Run) SameModel(other *Run, role string) bool {
	a, b := r.Models[role], other.Models[role]
	sameBehaviour := a.Revision == b.Revision && slices.EqualFunc(r.Answers[role], other.Answers[role], sameAnswer)
	return a.Digest == b.Digest && maps.Equal(a.Options, b.Options) && sameBehaviour
}

func sameAnswer(a, b rundir.Answer) bool {
	const rounding = 0.02
	return a.Label == b.Label && math.Abs(a.Confidence-b.Confidence) <= rounding
}

// UnlikeInstruments names the flags of the models that measured these metrics differently in two runs.
func (r *Run) UnlikeInstruments(other *Run, measured ...catalog.Metric) (flags []string) {
	for _, m := range measured {
		inBoth := r.Models[m.Instrument].Digest != "" && other.Models[m.Instrument].Digest != ""
		if inBoth && !r.SameModel(other, m.Instrument) {
			flags = append(flags, "--"+m.Instrument)
		}
	}
	return flags
}

// harmless are the settings that choose rows, add columns or describe the model, and so move no metric by themselves.
var harmless = []string{
	catalog.RegressionSetting, DefaultsSetting, "seed", "sample", "cover_labels", "only_label", "max_text_words", "rubbish_label",
	"input_format", "encoding", "sheet", "no_header", "quotes", "text_column", "context_column", "label_column", "no_labels", "id_column", "keep", "label_map",
}

// Unlike names the flags in which two runs differ so that their metrics would differ for one model.
func (r *Run) Unlike(other *Run) (flags []string) {
	names := slices.Concat(slices.Collect(maps.Keys(r.Settings)), slices.Collect(maps.Keys(other.Settings)))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if r.Setting(name) != other.Setting(name) && !slices.Contains(harmless, name) && !slices.Contains(r.Kind.Harmless, name) {
			flags = append(flags, "--"+strings.ReplaceAll(name, "_", "-"))
		}
	}
	for _, role := range []string{"embedder", "mlm"} {
		if !r.SameModel(other, role) {
			flags = append(flags, "--"+role)
		}
	}
	return flags
}

// Mismatches says which runs cannot be compared with the first of their kind.
func Mismatches(runs []*Run, same map[string]string) (warnings []string) {
	const most = 4
	for _, r := range runs {
		first := OfKind(runs, r.Kind)[0]
		// A sweep differs within itself on purpose.
		sameSweep := r.Sweep != "" && r.Sweep == first.Sweep
		if sameSweep || r.HasSeveralModels() || len(warnings) == most {
			continue
		}
		_, otherLabels := r.MatchLabels(first, same)
		unlike := append(r.Unlike(first), r.UnlikeInstruments(first, r.Kind.Metrics...)...)
		switch {
		case otherLabels != nil:
			warnings = append(warnings, fmt.Sprintf("%.600s.", otherLabels))
		case r.Kind.DrawsOwnRows && r.Audit != nil, r.Kind.HasCases():
		case !r.SameRows(first):
			warnings = append(warnings, fmt.Sprintf("%s and %s were run on different data, so their metrics differ for that reason too.", first.Location, r.Location))
		case len(unlike) > 0:
			warnings = append(warnings, fmt.Sprintf("%s and %s differ in %s, which moves their metrics.", first.Location, r.Location, strings.Join(unlike, ", ")))
		}
	}
	return warnings
}
