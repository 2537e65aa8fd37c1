package review

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/metrics"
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
	for _, value := range slices.Sorted(maps.Keys(r.LabelValues)) {
		if was, is := baseline.LabelValues[value], r.LabelValues[value]; was != "" && matched[was] != is && r.DataDigest == baseline.DataDigest {
			return nil, fault.Invalid("%s read the gold label %q as %q and %s as %q, so they cannot be compared", r.Location, value, is, baseline.Location, was)
		}
	}
	return matched, nil
}

// SameRows reports whether two runs drew their samples from the same rows.
func (r *Run) SameRows(other *Run) bool {
	sameData := r.InputDigest == other.InputDigest || r.DataDigest != "" && r.DataDigest == other.DataDigest
	return sameData && strings.EqualFold(r.Setting("only_label"), other.Setting("only_label")) &&
		r.Setting("max_text_words") == other.Setting("max_text_words")
}

// harmless are the settings that choose rows or add columns, and so move no metric by themselves.
var harmless = []string{
	"seed", "sample", "cover_labels", "only_label", "max_text_words", "paths", "trace", "rubbish_label",
	"input_format", "encoding", "sheet", "no_header", "quotes", "text_column", "context_column", "label_column", "no_labels", "id_column", "keep", "label_map",
}

// Unlike names the flags in which two runs differ so that their metrics would differ for one model.
func (r *Run) Unlike(other *Run) (flags []string) {
	names := slices.Concat(slices.Collect(maps.Keys(r.Settings)), slices.Collect(maps.Keys(other.Settings)))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if r.Setting(name) != other.Setting(name) && !slices.Contains(harmless, name) {
			flags = append(flags, "--"+strings.ReplaceAll(name, "_", "-"))
		}
	}
	if r.Models["mlm"].Digest != other.Models["mlm"].Digest {
		flags = append(flags, "--mlm")
	}
	return flags
}

// Mismatches says which runs cannot be compared with the first of their command.
func Mismatches(runs []*Run, same map[string]string) (warnings []string) {
	for _, r := range runs {
		first := runs[slices.IndexFunc(runs, func(other *Run) bool { return other.Command == r.Command })]
		// A sweep differs within itself on purpose.
		if r.Command == "transfer" || len(warnings) == 4 || r.Sweep != "" && r.Sweep == first.Sweep {
			continue
		}
		if _, err := r.MatchLabels(first, same); err != nil {
			warnings = append(warnings, fmt.Sprintf("%.600s.", err))
		} else if !r.SameRows(first) {
			warnings = append(warnings, fmt.Sprintf("%s and %s were run on different data, so their metrics differ for that reason too.", first.Location, r.Location))
		} else if unlike := r.Unlike(first); len(unlike) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s and %s differ in %s, which moves their metrics.", first.Location, r.Location, strings.Join(unlike, ", ")))
		}
	}
	return warnings
}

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

// Pairs reads two runs' observations of some metrics. names is from MatchLabels. Where
// the runs are not of the SameRows, only the rows that both have count.
func (r *Run) Pairs(ctx context.Context, baseline *Run, names map[string]string, keys []Key) (map[Key]*Pair, error) {
	byID := r.Setting("id_column") != "" && baseline.Setting("id_column") != ""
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
