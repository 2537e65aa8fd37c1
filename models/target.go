package models

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/suggest"
)

// ErrMultiLabel matches the error for a model that scores several labels on their own, when it is opened
// with neither OptionTargetLabel nor OptionEveryLabel.
var ErrMultiLabel = errors.New("choose the one to audit with --target-label")

// unnamedLabel is what transformers calls a head's only output.
const unnamedLabel = "LABEL_0"

// A threshold is what a target's probability or score must be strictly above.
// One that the user gave overrides the model's own decision. The default only stands in where there is none.
type threshold struct {
	value   float64
	isGiven bool
}

func (d *decided) thresholdOf(spec Spec) (threshold, error) {
	given := spec.Options[OptionThreshold]
	isScore := d.profile.Regression || d.profile.Margins
	value, err := strconv.ParseFloat(given, 64)
	switch {
	case given == "" && d.profile.Regression:
		return threshold{}, fault.Invalid("it has a regression head, which gives a score and no label; give the --threshold above which a text counts as high or, if its numbers are classes, their --label-names")
	case given == "" && isScore:
		return threshold{}, nil
	case given == "":
		return threshold{value: 0.5}, nil
	case err != nil, !finite([]float32{float32(value)}):
		return threshold{}, fault.Flag("threshold", "is %s; it must be a number", given)
	case !isScore && (value < 0 || value > 1):
		return threshold{}, fault.Flag("threshold", "is %s; it must be from 0 to 1, unless the model gives a score, for which add --head regression", given)
	}
	return threshold{value, true}, nil
}

// logit is finite, even at 0 and 1.
func (t threshold) logit() float32 {
	return float32(fmath.Log(max(t.value, leastProbability) / max(1-t.value, leastProbability)))
}

// aim settles what is predicted, where that is not simply the model's own choice among its classes.
func (d *decided) aim(spec Spec) error {
	cut, err := d.thresholdOf(spec)
	if err != nil {
		return err
	}
	target := spec.Options[OptionTargetLabel]
	switch {
	case target != "", d.isSeparate && len(d.classes) == 1:
		return d.aimAt(target, cut)
	case d.profile.Regression:
		return fault.Invalid("it gives a score for each of %q; choose the one to audit with --target-label", d.classes)
	case d.isSeparate && spec.Options[OptionEveryLabel] == "":
		return fault.Invalid("it scores each of %q on its own; %w", d.classes, ErrMultiLabel)
	case d.isSeparate:
		d.choose = func(o *Output) { chooseEach(o, cut) }
	case cut.isGiven && len(d.classes) > 1:
		return fault.Flag("threshold", "needs --target-label, to say which of %q must pass it", d.classes)
	case d.profile.Margins:
		d.choose = scoreByMargin
	}
	return nil
}

func chooseEach(o *Output, cut threshold) {
	o.Independent = true
	if o.Chosen != nil && !cut.isGiven {
		return
	}
	o.Chosen = make([]bool, len(o.Logits))
	for i, p := range o.Probabilities() {
		o.Chosen[i] = p > cut.value
	}
}

// scoreByMargin gives the margin of the predicted label or, as scikit-learn does for two, of the second.
func scoreByMargin(o *Output) {
	if len(o.Logits) == 2 {
		o.Score = new(fmath.Margin(o.Logits, 1))
	} else {
		o.Score = new(float64(o.Logits[o.Predicted()]))
	}
}

// aimAt sets one class against the rest. A lone output that has no name takes the target's.
func (d *decided) aimAt(target string, cut threshold) error {
	d.target = labels.Index(d.classes, target)
	if d.target < 0 {
		d.target = labels.Index(d.own, target)
	}
	if len(d.classes) == 1 && (target == "" || d.classes[0] == unnamedLabel) {
		d.target = 0
		d.classes[0] = cmp.Or(target, d.classes[0])
	}
	if d.target < 0 {
		return fault.Flag("target-label", "is %q, but its labels are %q%s", target, d.classes, suggest.Ending(target, d.classes))
	}

	name := d.classes[d.target]
	isOneOfTwo := len(d.classes) == 2 && !d.isSeparate
	place := 1
	switch {
	case isOneOfTwo:
		place = d.target
	case d.profile.Regression && name == unnamedLabel:
		d.labels = []string{"low", "high"}
	default:
		d.labels = []string{"not " + name, name}
	}
	d.choose = func(o *Output) {
		isScore := d.profile.Regression || d.profile.Margins
		switch {
		case isScore:
			d.cutScore(o, place, isOneOfTwo, cut)
		case isOneOfTwo && cut.isGiven:
			cutProbability(o, place, cut)
		case !isOneOfTwo:
			d.collapse(o, cut)
		}
	}
	return nil
}

// oneOfTwo has a value of Chosen for each of two labels. They are shared, and never written to.
var oneOfTwo = [2][]bool{{true, false}, {false, true}}

// verdict is Chosen for two labels, of which the target is at a place.
func verdict(place int, isTarget bool) []bool {
	if isTarget {
		return oneOfTwo[place]
	}
	return oneOfTwo[1-place]
}

// cutProbability decides between two labels by the very probability that is reported, so that rounding never moves a text across the threshold.
func cutProbability(o *Output, place int, cut threshold) {
	o.Chosen = verdict(place, o.Probabilities()[place] > cut.value)
	o.Cutoff = cut.logit()
	if place == 0 {
		o.Cutoff = -o.Cutoff
	}
}

// collapse leaves two labels: the rest, and the target.
func (d *decided) collapse(o *Output, cut threshold) {
	logit := o.Logits[d.target]
	if !d.isSeparate {
		logit = logOdds(o.Logits, d.target)
	}
	o.Logits = []float32{0, logit}
	if o.Given != nil {
		p := o.Given[d.target]
		rest := 1 - p
		// A chat model's probabilities may leave some out.
		if !d.isSeparate {
			rest = min(rest, sum(o.Given[:d.target])+sum(o.Given[d.target+1:]))
		}
		o.Given = []float64{rest, p}
	}
	if o.Chosen != nil && !cut.isGiven {
		o.Chosen = verdict(1, o.Chosen[d.target])
		return
	}
	cutProbability(o, 1, cut)
}

// logOdds is of one label against all the others, under a softmax.
func logOdds(logits []float32, target int) float32 {
	others := slices.Delete(slices.Clone(logits), target, target+1)
	top := fmath.Argmax(others)
	return float32(float64(logits[target]) - float64(others[top]) + fmath.Log(fmath.Softmax(others)[top]))
}

// cutScore leaves two labels of a model that gives no probabilities, with the target at a place.
func (d *decided) cutScore(o *Output, place int, isOneOfTwo bool, cut threshold) {
	score := o.Logits[d.target]
	if isOneOfTwo {
		score -= o.Logits[1-d.target]
	}
	lead := score - float32(cut.value)
	isTarget := lead > 0
	switch {
	case cut.isGiven:
	case !d.isSeparate:
		lead = float32(fmath.Margin(o.Logits, d.target))
		isTarget = o.Predicted() == d.target
	case o.Chosen != nil:
		isTarget = o.Chosen[d.target]
	}
	o.Score = new(float64(score))
	o.Chosen = verdict(place, isTarget)
	o.Logits = make([]float32, 2)
	o.Logits[place] = max(-math.MaxFloat32, min(lead, math.MaxFloat32))
}
