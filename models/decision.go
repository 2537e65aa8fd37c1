package models

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/suggest"
)

// ErrMultiLabel matches the error for a model that scores several labels on their own, when it is opened
// with neither OptionTargetLabel nor OptionEveryLabel.
var ErrMultiLabel = errors.New("choose the one to audit with --target-label")

// unnamedLabel is what transformers calls a head's only output.
const unnamedLabel = "LABEL_0"

// decided applies the options that turn a back end's scores into one choice among named labels.
type decided struct {
	Classifier
	labels []string
	// order, if not nil, gives the back end's index for each label.
	order   []int
	profile Profile
	encoder *encoder
	// choose rewrites an output whose logits are in that order. It is nil if they stand as they are.
	choose func(*Output)
}

func decide(c Classifier, spec Spec) (Classifier, error) {
	d := &decided{Classifier: guarded{c, spec.URI}, labels: slices.Clone(c.Labels()), profile: ProfileOf(c)}
	if own, isNative := c.(*nativeClassifier); isNative {
		d.encoder = &own.encoder
	}
	if err := d.setHead(spec.Options[OptionHead]); err != nil {
		return nil, err
	}
	if err := d.name(spec.labelNames()); err != nil {
		return nil, err
	}
	if err := d.aim(spec); err != nil {
		return nil, err
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(d.labels)))
	if len(d.labels) < 2 || len(distinct) < len(d.labels) || distinct[0] == "" {
		return nil, fault.Invalid("its labels are %q; a classifier needs two or more, all different", d.labels)
	}
	return d, nil
}

// The values of OptionHead.
const (
	softmaxHead    = "softmax"
	sigmoidHead    = "sigmoid"
	regressionHead = "regression"
)

func (d *decided) setHead(kind string) error {
	switch kind {
	case "":
	case softmaxHead, sigmoidHead, regressionHead:
		d.profile.Sigmoid = kind == sigmoidHead
		d.profile.Regression = kind == regressionHead
	default:
		return fault.Flag("head", "is %q; it must be softmax, sigmoid or regression", kind)
	}
	return nil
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

func (d *decided) indexOf(name string) int {
	return slices.IndexFunc(d.labels, func(label string) bool { return strings.EqualFold(label, name) })
}

// name renames the labels by position or, given the model's own names, puts them in that order.
func (d *decided) name(names []string) error {
	switch {
	case names == nil:
		return nil
	case len(d.labels) == 1 && len(names) != 1:
		return fault.Invalid("it has one output, so name that with --target-label; the other label is then \"not\" that")
	case len(names) != len(d.labels):
		return fault.Flag("label-names", "gives %d names, but its outputs are %q", len(names), d.labels)
	}
	order := make([]int, len(names))
	moved := false
	for i, name := range names {
		order[i] = d.indexOf(name)
		if order[i] >= 0 && order[i] != i {
			moved = true
		}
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
	d.labels = names
	d.profile.Unnumbered = false
	return nil
}

// aim settles what is predicted, where that is not simply the largest logit.
func (d *decided) aim(spec Spec) error {
	target, threshold := spec.Options[OptionTargetLabel], spec.Options[OptionThreshold]
	if d.profile.Regression {
		return d.aimScore(target, threshold)
	}
	if !d.profile.Sigmoid && target == "" && threshold == "" {
		return nil
	}
	p, err := strconv.ParseFloat(cmp.Or(threshold, "0.5"), 64)
	if err != nil || !(p > 0 && p < 1) {
		return fault.Flag("threshold", "is %s; it must be above 0 and below 1, unless the model gives a score, for which add --head regression", threshold)
	}
	cutoff := float32(fmath.Log(p / (1 - p)))
	switch {
	case d.profile.Sigmoid && target == "" && len(d.labels) > 1:
		return d.keepEveryLabel(spec.Options[OptionEveryLabel] != "", cutoff)
	case d.profile.Sigmoid:
		return d.aimSigmoid(target, cutoff)
	case len(d.labels) < 2:
		return nil // decide refuses it
	case target == "":
		return fault.Flag("threshold", "needs --target-label, to say which of %q must reach it", d.labels)
	}
	return d.aimSoftmax(target, cutoff, threshold != "")
}

// findTarget gives the output to set against its absence. A lone output that has no name takes the target's.
func (d *decided) findTarget(target string) (int, error) {
	if len(d.labels) == 1 && (target == "" || d.labels[0] == unnamedLabel) {
		d.labels[0] = cmp.Or(target, d.labels[0])
		return 0, nil
	}
	at := d.indexOf(target)
	if at < 0 {
		return 0, fault.Flag("target-label", "is %q, but its labels are %q%s", target, d.labels, suggest.Ending(target, d.labels))
	}
	return at, nil
}

// becomeBinary makes the labels those two, and lets gold labels be true and false.
func (d *decided) becomeBinary(labels []string, target string) {
	synonyms := map[string]string{}
	maps.Copy(synonyms, d.profile.Synonyms)
	synonyms["true"] = target
	synonyms["false"] = labels[1-slices.Index(labels, target)]
	d.labels = labels
	d.profile.Synonyms = synonyms
	d.profile.Sigmoid = false
}

func (d *decided) keepEveryLabel(asked bool, cutoff float32) error {
	if !asked {
		return fault.Invalid("it scores each of %q on its own; %w", d.labels, ErrMultiLabel)
	}
	d.choose = func(o *Output) {
		o.Independent = true
		o.Cutoff = cutoff
	}
	return nil
}

func (d *decided) aimSigmoid(target string, cutoff float32) error {
	at, err := d.findTarget(target)
	if err != nil {
		return err
	}
	name := d.labels[at]
	d.becomeBinary([]string{"not " + name, name}, name)
	// A gold 0 could be that name, or the index of its absence.
	d.profile.Unnumbered = name == "0"
	d.choose = func(o *Output) {
		o.Logits = []float32{0, o.Logits[at]}
		o.Cutoff = cutoff
	}
	return nil
}

// aimSoftmax leaves a back end's own cutoff alone, unless a threshold was asked for.
func (d *decided) aimSoftmax(target string, cutoff float32, hasThreshold bool) error {
	at, err := d.findTarget(target)
	if err != nil {
		return err
	}
	all := d.labels
	name := all[at]
	if len(all) == 2 {
		d.becomeBinary(all, name)
		if at == 0 {
			cutoff = -cutoff
		}
		if hasThreshold {
			d.choose = func(o *Output) { o.Cutoff = cutoff }
		}
		return nil
	}
	d.becomeBinary([]string{"not " + name, name}, name)
	for _, other := range all {
		if key := strings.ToLower(other); key != "true" && key != "false" {
			d.profile.Synonyms[key] = "not " + name
		}
	}
	// A 1 could be the model's second label, or the target.
	d.profile.Unnumbered = true
	d.choose = func(o *Output) {
		o.Logits = []float32{0, logOdds(o.Logits, at)}
		o.AsGiven = false
		o.Cutoff = cutoff
	}
	return nil
}

// logOdds is of one label against all the others, under a softmax.
func logOdds(logits []float32, target int) float32 {
	others := slices.Delete(slices.Clone(logits), target, target+1)
	top := fmath.Argmax(others)
	return float32(float64(logits[target]) - float64(others[top]) + fmath.Log(fmath.Softmax(others)[top]))
}

// aimScore cuts a regression head's score at the threshold. Its labels are low and high, unless the score has a name.
func (d *decided) aimScore(target, threshold string) error {
	cut, err := strconv.ParseFloat(threshold, 32)
	switch {
	case threshold == "":
		return fault.Invalid("it has a regression head, which gives a score and no label; give the --threshold above which a text counts as high")
	case err != nil, math.IsNaN(cut), math.IsInf(cut, 0):
		return fault.Flag("threshold", "is %s; it must be a number", threshold)
	case target == "" && len(d.labels) > 1:
		return fault.Invalid("it gives a score for each of %q; choose the one to audit with --target-label", d.labels)
	}
	at, err := d.findTarget(target)
	if err != nil {
		return err
	}
	if name := d.labels[at]; name == unnamedLabel {
		d.becomeBinary([]string{"low", "high"}, "high")
	} else {
		d.becomeBinary([]string{"not " + name, name}, name)
	}
	d.profile.Unnumbered = false
	d.choose = func(o *Output) {
		score := o.Logits[at]
		o.Score = new(float64(score))
		o.Logits = []float32{0, score - float32(cut)}
	}
	return nil
}

func (d *decided) Labels() []string { return d.labels }
func (d *decided) Profile() Profile { return d.profile }

func (d *decided) Classify(ctx context.Context, inputs []Input) ([]Output, error) {
	outputs, err := d.Classifier.Classify(ctx, inputs)
	if err != nil {
		return nil, err
	}
	for i := range outputs {
		o := &outputs[i]
		if o.Err == nil && d.order != nil {
			o.reorder(d.order)
		}
		if o.Err == nil && d.choose != nil {
			d.choose(o)
		}
	}
	return outputs, nil
}

// reorder takes the old index for each new one.
func (o *Output) reorder(order []int) {
	given := o.Logits
	o.Logits = make([]float32, len(given))
	for to, from := range order {
		o.Logits[to] = given[from]
	}
	// Only two labels have a cutoff, and their other order swaps its sides.
	o.Cutoff = -o.Cutoff
}
