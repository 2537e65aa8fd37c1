package identity

import (
	"context"
	"math"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/transforms/batch"
)

// Searchers are the two forms of a classifier that a search uses.
type Searchers struct {
	// Exact is fp32, and gives every reported probability.
	Exact Model
	// Scout is int8, and does the looking. It has no URI if there is to be none.
	Scout Model
}

// OpenSearchers takes the precision that the user asked for. If that is empty, there is a scout where int8 suits the model.
func OpenSearchers(ctx context.Context, m Model, precision string) (Searchers, error) {
	in := func(precision string) (Model, error) {
		spec := m.Spec
		spec.Precision = precision
		return OpenClassifier(ctx, spec)
	}
	if precision == "int8" {
		exact, err := in("fp32")
		return Searchers{exact, m}, err
	}
	if precision != "" || !m.Profile.Int8 {
		return Searchers{Exact: m}, nil
	}
	scout, err := in("int8")
	if err != nil {
		return Searchers{}, err
	}
	suits, err := suitsInt8(ctx, m.Spec, scout.Spec)
	if err == nil && !suits {
		progress.Warnf(ctx, "This model's int8 answers stray far from its own, so it is searched in fp32.")
		return Searchers{Exact: m}, nil
	}
	return Searchers{m, scout}, err
}

// Cost has what the scout saves, and no queries yet.
func (s Searchers) Cost() batch.Cost {
	cost := s.Exact.Cost(0)
	if s.Scout.Spec.URI != "" {
		cost.ScoutSaving = 1 - s.Scout.Profile.SecondsPerToken/s.Exact.Profile.SecondsPerToken
	}
	return cost
}

// suitsInt8 compares the two forms on a few fixed texts, so that every machine decides alike.
func suitsInt8(ctx context.Context, exact, scout models.Spec) (bool, error) {
	// Flips are confirmed within 3 logits of the boundary, and errors have long tails.
	const mostMeanError = 0.4
	inputs := []models.Input{
		{Text: "The parcel came on Tuesday."}, {Text: "Slow at first, but it grew on me."}, {Text: "You fool, stop it!"},
		{Text: "Could I change my password?"}, {Text: "A dog runs outside.", Context: "A puppy plays in the park."}, {Text: "not quite under the above"},
	}
	want, err := classify(ctx, exact, inputs)
	if err != nil {
		return false, err
	}
	got, err := classify(ctx, scout, inputs)
	if err != nil {
		return false, err
	}
	var sum float64
	for i := range inputs {
		if want[i].Err != nil || got[i].Err != nil {
			return false, nil
		}
		top := fmath.Argmax(want[i].Logits)
		sum += math.Abs(fmath.Margin(want[i].Logits, top) - fmath.Margin(got[i].Logits, top))
	}
	return sum <= mostMeanError*float64(len(inputs)), nil
}

func classify(ctx context.Context, spec models.Spec, inputs []models.Input) ([]models.Output, error) {
	model, err := models.OpenClassifier(ctx, spec)
	if err != nil {
		return nil, err
	}
	return model.Classify(ctx, inputs)
}
