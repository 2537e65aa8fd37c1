package models

import (
	"slices"
	"strconv"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
)

// Abstained is the last label of a classifier with OptionAbstainBelow.
const Abstained = "(abstained)"

// floorOf is 0 for a model that always answers.
func (d *decided) floorOf(spec Spec) (float64, error) {
	given := spec.Options[OptionAbstainBelow]
	floor, err := strconv.ParseFloat(given, 64)
	switch {
	case given == "":
		return 0, nil
	case err != nil || !(floor >= 0 && floor <= 1):
		return 0, fault.Flag("abstain-below", "is %s; it must be a probability, from 0 to 1", given)
	case d.profile.Regression || d.profile.Margins:
		return 0, fault.Flag("abstain-below", "needs probabilities, but the model gives only scores or labels")
	case d.profile.Sigmoid:
		return 0, fault.Flag("abstain-below", "needs one label for each text; choose it with --target-label")
	case slices.Contains(d.labels, Abstained):
		return 0, fault.Flag("abstain-below", "adds the label %s, which the model has already", Abstained)
	}
	return floor, nil
}

// abstainBelow adds a label whose logit stands at the floor, so that a search sees how near a text is to it.
// The probabilities of the others stay as they are. If it is given, it has that of the likeliest.
func (o *Output) abstainBelow(floor float64) {
	label, probabilities, standing := o.Predicted(), o.Probabilities(), o.Standing()
	confidence := probabilities[label]
	gap := fmath.Log(floor) - fmath.Log(max(confidence, leastProbability))
	o.Logits = append(slices.Clone(standing), standing[label]+float32(gap))
	o.Given = append(slices.Clone(probabilities), 0)
	o.Cutoff = 0
	if confidence < floor {
		label = len(probabilities)
		o.Given[label] = confidence
	}
	o.Chosen = make([]bool, len(o.Logits))
	o.Chosen[label] = true
}
