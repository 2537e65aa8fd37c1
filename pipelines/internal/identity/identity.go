// Package identity pins the models of a job. It knows a classifier by its answers where drivel cannot be sure of its files: behind a URL, in Python, or
// registered. It tells a model that has changed, or broken, from one that only wavers.
package identity

import (
	"context"
	"errors"
	"fmt"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/python"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/models"
)

// fixedTexts are stored with their answers by position, so they never change.
var fixedTexts = [...]models.Input{
	{Text: "The parcel came on Tuesday."}, {Text: "Slow at first, but it grew on me."}, {Text: "That was rude, and I want my money back!"},
	{Text: "Could I change my password?"}, {Text: "Prices rose by 3% after the final."}, {Text: "not quite under the above"},
}

// FixedCalls is what one look at the fixed texts costs.
const FixedCalls = int64(len(fixedTexts))

// sameAnswer is how far two probabilities may differ through rounding and batching alone.
const sameAnswer = 0.02

// A Witness is what is known of one classifier. It travels to workers as JSON.
type Witness struct {
	// Role is the classifier's in its run.
	Role string
	Spec models.Spec
	// Fixed are its answers to the fixed texts. One that states its revision has none.
	Fixed []rundir.Answer
	// Noise is how far its answers to one text were seen to differ.
	Noise float64
	// Tolerance, if not 0, is how far the user lets a probability move.
	Tolerance float64
}

// Examine asks about the fixed texts together, and then one by one.
func Examine(ctx context.Context, spec models.Spec) (Witness, error) {
	w := Witness{Spec: spec}
	if spec.Revision != "" {
		return w, nil
	}
	together, err := w.ask(ctx, fixedTexts[:])
	if err != nil {
		return w, err
	}
	for i, first := range together {
		w.Fixed = append(w.Fixed, first.answer())
		alone, err := w.ask(ctx, fixedTexts[i:i+1])
		if err != nil {
			return w, err
		}
		w.Noise = max(w.Noise, w.size(alone[0].since(w.Fixed[i])))
	}
	return w, nil
}

// A Change is the error for a classifier that no longer answers as it did.
type Change struct {
	role string
	shift
}

func (c Change) Error() string {
	return fmt.Sprintf("the %s now answers differently: it gave one text %s", c.role, c.shift)
}

// WayOn says how to finish a run that was started before the change.
func (c Change) WayOn() string {
	return "Its earlier answers are kept. Put it back as it was and run the same command, which asks only for the rest" + c.Tolerating() +
		". --overwrite starts again with the model as it is now"
}

// Tolerating ends a sentence with another way on, if the change is small.
func (c Change) Tolerating() string {
	const small = 0.1
	if c.moved() > small || c.isRedecided() {
		return ""
	}
	return fmt.Sprintf("; or, if so small a move does not matter, add --answer-tolerance %.2f", max(0.05, 2*c.moved()))
}

// CheckFixed gives a Change if the classifier now answers the fixed texts differently.
func (w Witness) CheckFixed(ctx context.Context) error {
	_, err := w.compare(ctx, w.fixed(), sameAnswer)
	return err
}

// CheckLoaded is CheckFixed at the start of a command. It is stricter for a model in Python, which has just been loaded:
// no other client shares its batches, and retraining it may move its answers very little.
func (w Witness) CheckLoaded(ctx context.Context) error {
	if w.Spec.PythonFile() == "" && !python.IsLive(w.Spec.URI) {
		return w.CheckFixed(ctx)
	}
	_, err := w.compare(ctx, w.fixed(), 1e-4)
	return err
}

func (w Witness) fixed() (all []exchange) {
	for i, answer := range w.Fixed[:min(len(w.Fixed), len(fixedTexts))] {
		all = append(all, exchange{input: fixedTexts[i], answer: answer})
	}
	return all
}

// compare asks again. It reports whether the model wavers, and gives a Change for a move that this does not explain.
func (w Witness) compare(ctx context.Context, earlier []exchange, allowed float64) (wavers bool, _ error) {
	now, err := w.ask(ctx, inputsOf(earlier))
	if err != nil {
		return false, err
	}
	if err := w.checkWorking(earlier, now); err != nil {
		return false, err
	}
	var worst shift
	var moved, others []exchange
	for i, e := range earlier {
		s := now[i].since(e.answer)
		if w.size(s) > w.size(worst) {
			worst = s
		}
		if again := (exchange{input: e.input, answer: now[i].answer()}); w.size(s) > allowed {
			moved = append(moved, again)
		} else {
			others = append(others, again)
		}
	}

	noise := w.Noise
	if w.size(worst) > allowed+3*noise {
		if noise, err = w.noiseOn(ctx, append(moved, others...)); err != nil {
			return false, err
		}
	}
	switch beyond := w.size(worst) - 3*noise; {
	case beyond > max(allowed, w.Tolerance):
		return false, Change{w.Role, worst}
	case beyond > allowed:
		return noise > sameAnswer, nil // The rest is a change that the user tolerates.
	}
	return max(noise, w.size(worst)) > sameAnswer, nil
}

// ErrBroken is in the error for a classifier that refuses texts which it once answered.
var ErrBroken = errors.New("now fails on texts that it answered before")

// checkWorking gives that if it refuses a quarter of them.
func (w Witness) checkWorking(earlier []exchange, now []reply) error {
	const telling = 3
	var refusals []error
	for i, e := range earlier {
		if now[i].Err != nil && e.answer.Label != "" {
			refusals = append(refusals, now[i].Err)
		}
	}
	if len(refusals) < max(telling, len(earlier)/4) {
		return nil
	}
	return fault.Invalid("the %s %w (%w); mend it, and run the same command again", w.Role, ErrBroken, refusals[0])
}

// noiseOn is how far the answers to the first of some texts move when they are asked about a few more times, in other orders.
func (w Witness) noiseOn(ctx context.Context, just []exchange) (noise float64, _ error) {
	const times, mostTexts = 5, 48
	just = just[:min(len(just), mostTexts)]
	for range times {
		just = append(just[1:], just[0])
		now, err := w.ask(ctx, inputsOf(just))
		if err != nil {
			return 0, err
		}
		for i, e := range just {
			noise = max(noise, w.size(now[i].since(e.answer)))
		}
	}
	return noise, nil
}

// size counts a move for more where the label changed with it, since only a text on the very boundary does that by rounding.
// A user's own tolerance is for the probability alone.
func (w Witness) size(s shift) float64 {
	switch {
	case s.isRedecided():
		return 1
	case s.relabelled && w.Tolerance == 0:
		return 4 * s.moved()
	}
	return s.moved()
}
