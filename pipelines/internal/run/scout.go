package pipelines

import (
	"context"
	"math"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
)

// newSearch is newRun for a job that searches. Its Model is always fp32, and gives
// every reported probability. scout is the int8 form that does the looking, if there is to be one.
func newSearch(ctx context.Context, job Job, command string, settings ...any) (r *run, scout models.Spec, err error) {
	asked := job.Model.Precision
	if asked == "int8" {
		job.Model.Precision = "fp32"
	}
	if r, err = newRun(ctx, job, command, settings...); err != nil {
		return nil, scout, err
	}
	exact, err := models.OpenClassifier(ctx, r.Model)
	if err != nil || asked != "int8" && (asked != "" || !models.ProfileOf(exact).Int8) {
		return r, scout, err
	}
	scout = r.Model
	scout.Precision = "int8"
	rough, err := models.OpenClassifier(ctx, scout)
	if err != nil {
		return nil, scout, err
	}
	if asked == "" {
		if ok, err := bearsInt8(ctx, exact, rough); err != nil || !ok {
			progress.Warnf(ctx, "This model's int8 answers stray far from its own, so it is searched in fp32.")
			return r, models.Spec{}, err
		}
	}
	r.manifest.Models["scout"], r.cost.ScoutSaving = scout, 1-models.ProfileOf(rough).SecondsPerToken/r.cost.SecondsPerToken
	return r, scout, nil
}

// bearsInt8 compares the two forms on a few fixed texts, so that every machine decides alike.
func bearsInt8(ctx context.Context, exact, rough models.Classifier) (bool, error) {
	// Flips are confirmed within 3 logits of the boundary, and errors have long tails.
	const mostMeanError = 0.4
	inputs := []models.Input{
		{Text: "The parcel came on Tuesday."}, {Text: "Slow at first, but it grew on me."}, {Text: "You fool, stop it!"},
		{Text: "Could I change my password?"}, {Text: "A dog runs outside.", Context: "A puppy plays in the park."}, {Text: "not quite under the above"},
	}
	want, err := exact.Classify(ctx, inputs)
	if err != nil {
		return false, err
	}
	got, err := rough.Classify(ctx, inputs)
	var sum float64
	for i := 0; err == nil && i < len(inputs); i++ {
		if want[i].Err != nil || got[i].Err != nil {
			return false, nil
		}
		top := fmath.Argmax(want[i].Logits)
		sum += math.Abs(fmath.Margin(want[i].Logits, top) - fmath.Margin(got[i].Logits, top))
	}
	return sum <= mostMeanError*float64(len(inputs)), err
}
