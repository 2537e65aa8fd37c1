package models

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
)

// decided applies the options that turn a back end's scores into one choice among named labels.
type decided struct {
	Classifier
	labels []string
	// order, if not nil, gives the back end's index for each label.
	order   []int
	profile Profile
	// target, unless it is -1, is set against the rest, and wins above the cutoff.
	target  int
	cutoff  float32
	sigmoid bool
	// hasThreshold says that the cutoff was asked for, and so replaces a back end's own.
	hasThreshold bool
}

func decide(c Classifier, spec Spec) (Classifier, error) {
	d := &decided{Classifier: guarded{c}, labels: slices.Clone(c.Labels()), target: -1, profile: ProfileOf(c), sigmoid: ProfileOf(c).Sigmoid}
	if err := d.name(spec.labelNames()); err != nil {
		return nil, err
	}
	if err := d.aim(spec.Options[OptionTargetLabel], spec.Options[OptionThreshold]); err != nil {
		return nil, err
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(d.labels))); len(d.labels) < 2 || len(distinct) < len(d.labels) || distinct[0] == "" {
		return nil, fault.Invalid("its labels are %q; a classifier needs two or more, all different", d.labels)
	}
	return d, nil
}

func (s Spec) labelNames() (names []string) {
	if s.Options[OptionLabelNames] == "" {
		return nil
	}
	for name := range strings.SplitSeq(s.Options[OptionLabelNames], ",") {
		names = append(names, strings.TrimSpace(name))
	}
	return names
}

// name renames the labels by position or, given the model's own names, puts them in that order.
func (d *decided) name(names []string) error {
	if names == nil {
		return nil
	} else if len(d.labels) == 1 && len(names) != 1 {
		return fault.Invalid("it has one output, so name that with --target-label; the other label is then \"not\" that")
	} else if len(names) != len(d.labels) {
		return fault.Flag("label-names", "gives %d names, but its outputs are %q", len(names), d.labels)
	}
	order, moved := make([]int, len(names)), false
	for i, name := range names {
		order[i] = slices.IndexFunc(d.labels, func(label string) bool { return strings.EqualFold(label, name) })
		moved = moved || order[i] >= 0 && order[i] != i
	}
	own := !slices.Contains(order, -1)
	switch {
	case moved && !own:
		return fault.Flag("label-names", "would give one of %q the name of another; use all of those names, or none", d.labels)
	case !own && d.profile.Unnumbered:
		return fault.Invalid("its labels %q have no order to rename them by; give --label-names those names, in the order that you want", d.labels)
	case moved:
		d.order = order
	}
	d.labels, d.profile.Unnumbered = names, false
	return nil
}

func (d *decided) aim(target, threshold string) error {
	if !d.sigmoid && target == "" && threshold == "" {
		return nil
	}
	p, err := strconv.ParseFloat(cmp.Or(threshold, "0.5"), 64)
	if err != nil || !(p > 0 && p < 1) {
		return fault.Flag("threshold", "is %s; it must be above 0 and below 1", threshold)
	}
	d.hasThreshold = threshold != ""
	d.cutoff = float32(fmath.Log(p / (1 - p)))
	d.target = slices.IndexFunc(d.labels, func(label string) bool { return strings.EqualFold(label, target) })
	switch {
	case len(d.labels) == 1 && (target == "" || d.labels[0] == "LABEL_0"):
		d.target, d.labels[0] = 0, cmp.Or(target, d.labels[0])
	case len(d.labels) < 2 && !d.sigmoid:
		return nil // decide refuses it
	case target == "" && d.sigmoid:
		return fault.Invalid("it scores each of %q on its own; choose the one to audit with --target-label", d.labels)
	case target == "":
		return fault.Flag("threshold", "needs --target-label, to say which of %q must reach it", d.labels)
	case d.target < 0:
		return fault.Flag("target-label", "is %q, but its labels are %q", target, d.labels)
	}
	name, synonyms := d.labels[d.target], map[string]string{}
	maps.Copy(synonyms, d.profile.Synonyms)
	switch {
	case d.sigmoid:
		d.labels, d.profile.Unnumbered = []string{"not " + name, name}, false
	case len(d.labels) > 2:
		for _, other := range d.labels {
			synonyms[strings.ToLower(other)] = "not " + name
		}
		// A 1 could be the model's second label, or the target.
		d.labels, d.profile.Unnumbered = []string{"not " + name, name}, true
	case d.target == 0:
		d.cutoff = -d.cutoff
	}
	synonyms["true"], synonyms["false"] = name, d.labels[1-slices.Index(d.labels, name)]
	d.profile.Synonyms, d.profile.Sigmoid = synonyms, false
	return nil
}

func (d *decided) Labels() []string { return d.labels }
func (d *decided) Profile() Profile { return d.profile }

func (d *decided) Classify(ctx context.Context, inputs []Input) ([]Output, error) {
	outputs, err := d.Classifier.Classify(ctx, inputs)
	for i := 0; err == nil && i < len(outputs); i++ {
		o := &outputs[i]
		if given := o.Logits; d.order != nil && o.Err == nil {
			o.Logits = make([]float32, len(given))
			for to, from := range d.order {
				o.Logits[to] = given[from]
			}
			// Only two labels have a cutoff, and their other order swaps its sides.
			o.Cutoff = -o.Cutoff
		}
		switch {
		case o.Err != nil || d.target < 0:
		case d.sigmoid:
			o.Logits, o.Cutoff = []float32{0, o.Logits[d.target]}, d.cutoff
		case len(o.Logits) > 2:
			o.Logits, o.Cutoff = []float32{0, logOdds(o.Logits, d.target)}, d.cutoff
		case d.hasThreshold:
			o.Cutoff = d.cutoff
		}
	}
	return outputs, err
}

// logOdds is of one label against all the others, under a softmax.
func logOdds(logits []float32, target int) float32 {
	others := slices.Delete(slices.Clone(logits), target, target+1)
	top := fmath.Argmax(others)
	return float32(float64(logits[target]) - float64(others[top]) + fmath.Log(fmath.Softmax(others)[top]))
}
