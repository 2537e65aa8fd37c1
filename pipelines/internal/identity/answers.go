package identity

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/models"
)

// An exchange is a text, and the answer that it got.
type exchange struct {
	input  models.Input
	answer rundir.Answer
	// table is where a run has it.
	table string
}

func inputsOf(all []exchange) (inputs []models.Input) {
	for _, e := range all {
		inputs = append(inputs, e.input)
	}
	return inputs
}

// A reply is an output, with its model's labels.
type reply struct {
	models.Output
	labels []string
}

// ask goes to the model itself, and past any memory of its answers.
func (w Witness) ask(ctx context.Context, inputs []models.Input) (replies []reply, _ error) {
	model, err := models.OpenClassifier(ctx, w.Spec)
	if err != nil {
		return nil, err
	}
	outputs, err := score.Inputs(ctx, model, inputs, func(int) {})
	for _, o := range outputs {
		replies = append(replies, reply{o, model.Labels()})
	}
	return replies, err
}

// figure is a label's probability, or a regression head's score.
func (r reply) figure(label int) float64 { return *cmp.Or(r.Score, r.Confidence(label)) }

// answer is zero for a refusal.
func (r reply) answer() rundir.Answer {
	if r.Err != nil {
		return rundir.Answer{}
	}
	top := r.Predicted()
	return rundir.Answer{Label: r.labels[top], Confidence: math.Round(1e4*r.figure(top)) / 1e4}
}

// since is zero for a text that was refused, then or now, which shows nothing.
func (r reply) since(was rundir.Answer) shift {
	if r.Err != nil || was.Label == "" {
		return shift{}
	}
	s := shift{was: was, relabelled: r.labels[r.Predicted()] != was.Label, isScore: r.Score != nil}
	if label := slices.Index(r.labels, was.Label); label >= 0 {
		s.now = r.figure(label)
	}
	return s
}

// A shift is an earlier answer, and the probability that its label gets now.
type shift struct {
	was                 rundir.Answer
	now                 float64
	relabelled, isScore bool
}

func (s shift) moved() float64 { return math.Abs(s.now - s.was.Confidence) }

// isRedecided is true where the same score has led to another label, as under a new threshold.
func (s shift) isRedecided() bool { return s.relabelled && s.moved() < 1e-4 }

func (s shift) String() string {
	if s.isRedecided() {
		return fmt.Sprintf("%q, and then another label with the same score", s.was.Label)
	}
	if s.isScore {
		return fmt.Sprintf("the score %.4g, and then %.4g", s.was.Confidence, s.now)
	}
	return fmt.Sprintf("%q at %.2f%%, and then at %.2f%%", s.was.Label, 100*s.was.Confidence, 100*s.now)
}
