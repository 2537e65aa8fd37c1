package pipelines

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// A model behind a URL, or a registered one, has no files that drivel can digest. Unless such
// an opaque classifier states its revision, a run knows it by its answers.

// fixedTexts are stored with their answers by position, so they never change.
var fixedTexts = []models.Input{
	{Text: "The parcel came on Tuesday."}, {Text: "Slow at first, but it grew on me."}, {Text: "That was rude, and I want my money back!"},
	{Text: "Could I change my password?"}, {Text: "Prices rose by 3% after the final."}, {Text: "not quite under the above"},
}

// sameAnswer is how far two probabilities may differ through rounding and batching alone.
const sameAnswer = 0.02

type opaqueClassifier struct {
	spec models.Spec
	// noise is how far its answers to one text were seen to differ.
	noise float64
}

// addClassifier enters a pinned classifier in the manifest, under its role.
func (r *run) addClassifier(role string, spec models.Spec, profile models.Profile) {
	r.manifest.Models[role] = spec
	r.manifest.Reproducible = r.manifest.Reproducible && profile.Reproducible
	hasFiles := !strings.Contains(spec.URI, "://") || store.InBucket(spec.URI)
	if !hasFiles {
		r.opaque[role] = &opaqueClassifier{spec: spec}
	}
}

// An exchange is a text, and the answer that the classifier in some role gave to it.
type exchange struct {
	role   string
	input  models.Input
	answer rundir.Answer
}

func fixedExchanges(role string, answers []rundir.Answer) (all []exchange) {
	for i, answer := range answers[:min(len(answers), len(fixedTexts))] {
		all = append(all, exchange{role, fixedTexts[i], answer})
	}
	return all
}

// recordAnswers puts the fixed texts to each opaque classifier, together and then one by one.
func (r *run) recordAnswers(ctx context.Context) error {
	r.manifest.Answers = map[string][]rundir.Answer{}
	for _, role := range slices.Sorted(maps.Keys(r.opaque)) {
		c := r.opaque[role]
		if c.spec.Revision != "" {
			continue
		}
		answers, err := c.answer(ctx)
		if err != nil {
			return err
		}
		r.manifest.Answers[role] = answers
		var worst shift
		for _, e := range fixedExchanges(role, answers) {
			s, err := c.largestShift(ctx, []exchange{e})
			if err != nil {
				return err
			}
			if s.size() > worst.size() {
				worst = s
			}
		}
		c.noise = worst.size()
		if c.noise > sameAnswer {
			progress.Warnf(ctx, "The %s gives one text different answers: %s. A search keeps the luckiest, so these figures may be mostly noise.", role, worst)
		}
	}
	return nil
}

func (c *opaqueClassifier) answer(ctx context.Context) ([]rundir.Answer, error) {
	model, err := models.OpenClassifier(ctx, c.spec)
	if err != nil {
		return nil, err
	}
	outputs, err := model.Classify(ctx, fixedTexts)
	answers := make([]rundir.Answer, len(outputs))
	for i, o := range outputs {
		if o.Err == nil {
			top := o.Predicted()
			answers[i] = rundir.Answer{Label: model.Labels()[top], Confidence: math.Round(1e4*fmath.Softmax(o.Logits)[top]) / 1e4}
		}
	}
	return answers, err
}

// A shift is an earlier answer, and the probability that its label gets now.
type shift struct {
	was        rundir.Answer
	now        float64
	relabelled bool
}

// size counts for more where the label changed with it. Only a text on the very boundary does that by rounding.
func (s shift) size() float64 {
	moved := math.Abs(s.now - s.was.Confidence)
	if s.relabelled {
		return 4 * moved
	}
	return moved
}

func (s shift) String() string {
	return fmt.Sprintf("%q at %.1f%%, and then at %.1f%%", s.was.Label, 100*s.was.Confidence, 100*s.now)
}

// largestShift asks again. A text that was refused, then or now, shows nothing.
func (c *opaqueClassifier) largestShift(ctx context.Context, earlier []exchange) (largest shift, _ error) {
	model, err := models.OpenClassifier(ctx, c.spec)
	if err != nil {
		return largest, err
	}
	inputs := make([]models.Input, len(earlier))
	for i, e := range earlier {
		inputs[i] = e.input
	}
	outputs, err := model.Classify(ctx, inputs)
	for i, o := range outputs {
		s := shift{was: earlier[i].answer}
		if o.Err != nil || s.was.Label == "" {
			continue
		}
		if label := slices.Index(model.Labels(), s.was.Label); label >= 0 {
			s.now = fmath.Softmax(o.Logits)[label]
		}
		s.relabelled = model.Labels()[o.Predicted()] != s.was.Label
		if s.size() > largest.size() {
			largest = s
		}
	}
	return largest, err
}

// changedAnswer says how a classifier now answers differently from the run in the folder, or is empty.
// It asks about the fixed texts and, if that run has finished, about some of its own.
func (r *run) changedAnswer(ctx context.Context, held workdir.Holding) (string, error) {
	roles := slices.DeleteFunc(slices.Sorted(maps.Keys(r.opaque)), func(role string) bool { return held.Claim.Models[role].Revision != "" })
	if len(roles) == 0 {
		return "", nil
	}
	var stored []exchange
	if held.State == workdir.Finished {
		var err error
		if stored, err = storedExchanges(ctx, r.dir.Location); err != nil {
			return "", err
		}
	}
	for _, role := range roles {
		c := r.opaque[role]
		earlier := fixedExchanges(role, held.Claim.Answers[role])
		for _, e := range stored {
			if e.role == role {
				earlier = append(earlier, e)
			}
		}
		s, err := c.largestShift(ctx, earlier)
		if err != nil {
			return "", err
		}
		if s.size() > sameAnswer+3*c.noise {
			return fmt.Sprintf("the %s now answers differently: it gave one text %s", role, s), nil
		}
	}
	return "", nil
}

// checkUnchanged fails a run whose results may come from two models.
func (r *run) checkUnchanged(ctx context.Context) error {
	change, err := r.changedAnswer(ctx, workdir.Holding{State: workdir.Unfinished, Claim: r.manifest.Claim})
	if change != "" {
		// No chunk says which model it is from, so none may be resumed from.
		return errors.Join(fault.Invalid("a model changed during the run (%s), so its results are dropped; run it again", change), r.dir.Release(ctx))
	}
	return err
}
