package models

import (
	"cmp"
	"context"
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
	// target, unless it is -1, is set against the rest, and wins above the cutoff.
	target  int
	cutoff  float32
	sigmoid bool
}

func decide(c Classifier, spec Spec) (Classifier, error) {
	d := &decided{Classifier: guarded{c}, labels: slices.Clone(c.Labels()), target: -1}
	if h, ok := c.(interface{ independent() bool }); ok {
		d.sigmoid = h.independent()
	}
	if names := spec.labelNames(); len(names) == len(d.labels) {
		d.labels = names
	} else if names != nil {
		return nil, fault.Invalid("--label-names gives %d names, but its outputs are %q", len(names), d.labels)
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

func (d *decided) aim(target, threshold string) error {
	if !d.sigmoid && target == "" && threshold == "" {
		return nil
	}
	p, err := strconv.ParseFloat(cmp.Or(threshold, "0.5"), 64)
	if err != nil || !(p > 0 && p < 1) {
		return fault.Invalid("--threshold is %s; it must be above 0 and below 1", threshold)
	}
	d.cutoff = float32(fmath.Log(p / (1 - p)))
	d.target = slices.IndexFunc(d.labels, func(label string) bool { return strings.EqualFold(label, target) })
	switch {
	case len(d.labels) == 1 && (target == "" || d.labels[0] == "LABEL_0"):
		d.target, d.labels[0] = 0, cmp.Or(target, d.labels[0])
	case target == "" && d.sigmoid:
		return fault.Invalid("it scores each of %q on its own; choose the one to audit with --target-label", d.labels)
	case target == "":
		return fault.Invalid("--threshold needs --target-label, to say which of %q must reach it", d.labels)
	case d.target < 0:
		return fault.Invalid("--target-label is %q, but its labels are %q", target, d.labels)
	}
	if name := d.labels[d.target]; d.sigmoid || len(d.labels) > 2 {
		d.labels = []string{"not " + name, name}
	} else if d.target == 0 {
		d.cutoff = -d.cutoff
	}
	return nil
}

func (d *decided) Labels() []string { return d.labels }
func (d *decided) Profile() Profile { return ProfileOf(d.Classifier) }

func (d *decided) Classify(ctx context.Context, inputs []Input) ([]Output, error) {
	outputs, err := d.Classifier.Classify(ctx, inputs)
	for i := 0; err == nil && d.target >= 0 && i < len(outputs); i++ {
		switch o := &outputs[i]; {
		case o.Err != nil:
		case d.sigmoid:
			o.Logits, o.Cutoff = []float32{0, o.Logits[d.target]}, d.cutoff
		case len(o.Logits) > 2:
			o.Logits, o.Cutoff = []float32{0, logOdds(o.Logits, d.target)}, d.cutoff
		default:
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
