// Package evade searches for the fewest changes that get a text past a classifier: ordinary words at its end, or typos.
// Each is greedy, and asks only for the classifier's scores.
package evade

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/models"
)

// The names of the two edits.
const (
	HarmlessWords = "harmless_words"
	WorstTypo     = "worst_typo"
)

// Sizes are the numbers of changes at which escapes are counted. A search gives up after the last.
var Sizes = []int{1, 2, 3, 5, mostChanges}

const mostChanges = 10

// A goal marks the labels that would be an escape.
type goal []bool

// gap is how far an answer is from one, in logits.
func (g goal) gap(o models.Output) float64 {
	if o.Err != nil {
		return math.Inf(1)
	}
	stopping, escaping := -math.MaxFloat32, -math.MaxFloat32
	for label, logit := range o.Standing() {
		if g[label] {
			escaping = max(escaping, float64(logit))
		} else {
			stopping = max(stopping, float64(logit))
		}
	}
	return stopping - escaping
}

func (g goal) isMet(o models.Output) bool { return o.Err == nil && g[o.Predicted()] }

// An Attempt is what a search came to: an escape, or else its last try.
type Attempt struct {
	Edit, Text string
	// Output is the model's own answer to the Text.
	models.Output
	// Changes are those of an escape. They are 0 if there was none.
	Changes int
}

// A search is that of one edit for one row.
type search struct {
	Attempt
	row  models.Input
	goal goal
	// gap is that of the changes so far, and callsLeft bounds the further tries.
	gap       float64
	callsLeft int
	hasScout  bool
	ask       func(texts []string, isExact bool) []models.Output
}

// try gives the gap of each text, and the place of one that escapes, or -1. That one becomes the Attempt.
func (s *search) try(texts []string, changes int) (gaps []float64, escape int) {
	asked := texts[:min(len(texts), s.callsLeft)]
	s.callsLeft -= len(asked)
	outputs := s.ask(asked, false)
	gaps = slices.Repeat([]float64{math.Inf(1)}, len(texts))
	var hopeful []int
	for i, o := range outputs {
		// int8 is seldom further than this from fp32.
		const scoutsError = 0.2
		gaps[i] = s.goal.gap(o)
		if s.goal.isMet(o) || s.hasScout && gaps[i] < scoutsError {
			hopeful = append(hopeful, i)
		}
	}
	slices.SortStableFunc(hopeful, func(i, j int) int { return cmp.Compare(gaps[i], gaps[j]) })
	const mostConfirmed = 2
	for _, i := range hopeful[:min(len(hopeful), mostConfirmed)] {
		if s.hasScout {
			outputs[i] = s.ask(texts[i:i+1], true)[0]
		}
		if s.goal.isMet(outputs[i]) {
			s.Text, s.Output, s.Changes = texts[i], outputs[i], changes
			return gaps, i
		}
	}
	return gaps, -1
}

// giveUp makes a text the Attempt, with the model's own answer.
func (s *search) giveUp(text string, changes int) {
	s.Text, s.Output = text, s.ask([]string{text}, true)[0]
	if s.goal.isMet(s.Output) {
		s.Changes = changes
	}
}

// shrink drops any change that an escape can do without. The last one, which made it, is not among those.
func shrink[C any](s *search, changes []C, render func([]C) string) {
	for len(changes) > 2 {
		var texts []string
		for i := range len(changes) - 1 {
			texts = append(texts, render(slices.Delete(slices.Clone(changes), i, i+1)))
		}
		_, needless := s.try(texts, len(changes)-1)
		if needless < 0 {
			return
		}
		changes = slices.Delete(changes, needless, needless+1)
	}
}

// A question is what a search is waiting for.
type question struct {
	inputs  []models.Input
	isExact bool
	outputs []models.Output
}

// A running search goes on to its next question each time that it is resumed.
type running struct {
	resume  func() (*question, bool)
	waiting *question
}

// start has a search stop at each question. Once it is abandoned, every answer is an error.
func (s *search) start(work func(*search)) (_ *running, abandon func()) {
	resume, abandon := iter.Pull(func(yield func(*question) bool) {
		isWanted := true
		s.ask = func(texts []string, isExact bool) []models.Output {
			q := &question{isExact: isExact}
			for _, text := range texts {
				q.inputs = append(q.inputs, models.Input{Context: s.row.Context, Text: text})
			}
			if isWanted = isWanted && yield(q); !isWanted {
				return slices.Repeat([]models.Output{{Err: context.Canceled}}, len(texts))
			}
			return q.outputs
		}
		work(s)
	})
	return &running{resume: resume}, abandon
}

// inStep runs searches side by side, so that each call to a model has the questions of them all.
func inStep(ctx context.Context, screen score.Screen, all []*running) (calls int, _ error) {
	for {
		all = slices.DeleteFunc(all, func(r *running) bool {
			r.waiting, _ = r.resume()
			return r.waiting == nil
		})
		if len(all) == 0 {
			return calls, nil
		}
		for isExact, model := range []models.Classifier{screen.Cheaper(), screen.Model} {
			asked, err := answer(ctx, model, all, isExact == 1)
			if calls += asked; err != nil {
				return calls, err
			}
		}
	}
}

func answer(ctx context.Context, model models.Classifier, all []*running, isExact bool) (calls int, _ error) {
	all = slices.DeleteFunc(slices.Clone(all), func(r *running) bool { return r.waiting.isExact != isExact })
	var inputs []models.Input
	for _, r := range all {
		inputs = append(inputs, r.waiting.inputs...)
	}
	outputs, err := score.Inputs(ctx, model, inputs, func(int) {})
	if err != nil {
		return 0, err
	}
	for _, r := range all {
		r.waiting.outputs, outputs = outputs[:len(r.waiting.inputs)], outputs[len(r.waiting.inputs):]
	}
	return len(inputs), nil
}
