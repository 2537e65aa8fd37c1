package score

import (
	"context"

	"github.com/drivel-go/drivel/models"
)

// safeMargin is the lead, in logits, from which a scout is trusted that a label stays.
const safeMargin = 3

// A Screen asks whether edited texts keep their labels.
type Screen struct {
	Model models.Classifier
	// Scout is a cheaper form of Model, or nil.
	Scout models.Classifier
}

// OpenScreen has no scout if that has no URI.
func OpenScreen(ctx context.Context, model, scout models.Spec) (s Screen, err error) {
	if s.Model, err = Open(ctx, model); err != nil || scout.URI == "" {
		return s, err
	}
	s.Scout, err = Open(ctx, scout)
	return s, err
}

// Remembering applies Remember to both models.
func (s Screen) Remembering() Screen {
	s.Model = Remember(s.Model)
	if s.Scout != nil {
		s.Scout = Remember(s.Scout)
	}
	return s
}

// Cheaper is the scout, if there is one.
func (s Screen) Cheaper() models.Classifier {
	if s.Scout == nil {
		return s.Model
	}
	return s.Scout
}

// A Screened answer is the model's own, unless it is Scouted. Its label is then the original's, and its figures are not to be reported.
type Screened struct {
	models.Output
	Scouted bool
}

// Unscreened stands for the original's label where an input's own figures are needed.
const Unscreened = -1

// LabelOf is what edits of an original are screened against.
func LabelOf(original models.Output) int {
	if original.Err != nil {
		return Unscreened
	}
	return original.Predicted()
}

// Classify has the model see every input that the scout does not find safely on the side of its original's label.
func (s Screen) Classify(ctx context.Context, inputs []models.Input, originals []int, finished func(inputs int)) ([]Screened, error) {
	all := make([]Screened, len(inputs))
	if s.Scout != nil {
		outputs, err := Inputs(ctx, s.Scout, inputs, finished)
		if err != nil {
			return nil, err
		}
		for i, o := range outputs {
			mayBeTrusted := o.Err == nil && originals[i] != Unscreened
			all[i] = Screened{Output: o, Scouted: mayBeTrusted && o.Margin(originals[i]) >= safeMargin}
		}
		finished = func(int) {}
	}
	var doubtful []models.Input
	var places []int
	for i, in := range inputs {
		if !all[i].Scouted {
			doubtful = append(doubtful, in)
			places = append(places, i)
		}
	}
	confirmed, err := Inputs(ctx, s.Model, doubtful, finished)
	if err != nil {
		return nil, err
	}
	for i, place := range places {
		all[place].Output = confirmed[i]
	}
	return all, nil
}
