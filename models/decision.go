package models

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/labels"
)

// decided applies the options that turn a back end's scores into one choice among named labels.
type decided struct {
	Classifier
	labels []string
	// own are the back end's names for its outputs, and classes the user's. Both are in the user's order.
	own, classes []string
	// order, if not nil, gives the back end's index for each of those.
	order []int
	// target is the index of the class that is set against the rest, or -1.
	target int
	// isSeparate says that each class is judged on its own, by a sigmoid or a score.
	isSeparate bool
	profile    Profile
	encoder    *encoder
	// choose rewrites an output whose logits are in that order. It is nil if they stand as they are.
	choose func(*Output)
	// floor is that of OptionAbstainBelow, or 0.
	floor float64
}

func decide(c Classifier, spec Spec) (Classifier, error) {
	d := &decided{Classifier: inBatches(guarded{c, spec.URI}), own: c.Labels(), classes: slices.Clone(c.Labels()), target: -1, profile: ProfileOf(c)}
	if own, isNative := c.(*nativeClassifier); isNative {
		d.encoder = &own.encoder
	}
	declared := headOf(d.profile)
	if err := declared.declare(spec.Options[OptionHead]); err != nil {
		return nil, err
	}
	d.profile = declared.describe(d.profile)
	if err := d.name(spec.labelNames()); err != nil {
		return nil, err
	}
	d.labels = d.classes
	d.isSeparate = d.profile.Sigmoid || d.profile.Regression
	if err := d.aim(spec); err != nil {
		return nil, err
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(d.labels)))
	if len(d.labels) < 2 || len(distinct) < len(d.labels) || distinct[0] == "" {
		return nil, fault.Invalid("its labels are %q; a classifier needs two or more, all different", d.labels)
	}
	d.profile.Scheme = d.scheme()
	d.profile.Sigmoid = d.profile.Sigmoid && d.target < 0
	var err error
	if d.floor, err = d.floorOf(spec); d.floor > 0 {
		d.labels = append(slices.Clone(d.labels), Abstained)
	}
	return d, err
}

func (s Spec) labelNames() []string { return labels.ParseList(s.Options[OptionLabelNames]) }

// name renames the classes by position or, given the model's own names, puts them in that order.
func (d *decided) name(names []string) error {
	switch {
	case names == nil:
		return nil
	case len(d.own) == 1 && len(names) != 1:
		return fault.Flag("label-names", "gives %d names, but the model has one output; give --target-label in its place, and the other label is then \"not\" that", len(names))
	case len(names) != len(d.own):
		return fault.Flag("label-names", "gives %d names, but its outputs are %q", len(names), d.own)
	}
	order := make([]int, len(names))
	moved := false
	for i, name := range names {
		order[i] = labels.Index(d.own, name)
		if order[i] >= 0 && order[i] != i {
			moved = true
		}
	}
	areOwn := !slices.Contains(order, -1)
	switch {
	case moved && !areOwn:
		return fault.Flag("label-names", "would give one of %q the name of another; use all of those names, or none", d.own)
	case !areOwn && d.profile.Unnumbered:
		return fault.Invalid("its labels %q have no order to rename them by; give --label-names those names, in the order that you want", d.own)
	case moved:
		d.order = order
		d.own = inOrder(d.own, order)
	}
	d.classes = names
	d.profile.Unnumbered = false
	return nil
}

// scheme says which label each class counts as.
func (d *decided) scheme() labels.Scheme {
	p := d.profile
	s := labels.Scheme{Names: d.labels, Unnumbered: p.Unnumbered, Separate: d.isSeparate, IsCut: p.Regression}
	isCollapsed := d.target >= 0 && (s.Separate || len(d.classes) > 2)
	for i, name := range d.classes {
		class := labels.Class{Own: d.own[i], Name: name, Label: name}
		switch {
		case isCollapsed && i == d.target:
			class.Label = d.labels[1]
		case isCollapsed:
			class.Label = d.labels[0]
		}
		if i == d.target {
			s.Target = class.Label
		}
		s.Classes = append(s.Classes, class)
	}
	return s
}

// BackEnd is an open classifier without the options that rename its labels, or set one against the rest.
func BackEnd(c Classifier) Classifier {
	if d, isDecided := c.(*decided); isDecided {
		return d.Classifier
	}
	return c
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
		if o.Err == nil && d.floor > 0 {
			o.abstainBelow(d.floor)
		}
	}
	return outputs, nil
}

// reorder takes the old index for each new one.
func (o *Output) reorder(order []int) {
	o.Logits = inOrder(o.Logits, order)
	o.Given = inOrder(o.Given, order)
	o.Chosen = inOrder(o.Chosen, order)
	// Only two labels have a cutoff, and their other order swaps its sides.
	o.Cutoff = -o.Cutoff
}

func inOrder[T any](values []T, order []int) []T {
	if values == nil {
		return nil
	}
	ordered := make([]T, len(order))
	for to, from := range order {
		ordered[to] = values[from]
	}
	return ordered
}
