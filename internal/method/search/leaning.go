package search

import (
	"context"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/models"
)

// Leanings are a model's answers to each substitute on its own. They depend on
// no row, and say fairly well which substitutes will carry a label in any.
type Leanings []models.Output

// firstOfPair stands in for a pair's first text when the model's leanings are asked.
const firstOfPair = "A man is playing a guitar in the park."

// Lean asks the model about each substitute, six times over. It gives nil if the model refuses such a text.
func Lean(ctx context.Context, model models.Classifier, substitutes []string, pair bool) (Leanings, error) {
	inputs := make([]models.Input, len(substitutes))
	for i, s := range substitutes {
		if inputs[i].Text = strings.Join(slices.Repeat([]string{s}, 6), " "); pair {
			inputs[i].Context = firstOfPair
		}
	}
	outputs, err := model.Classify(ctx, inputs)
	if slices.ContainsFunc(outputs, func(o models.Output) bool { return o.Err != nil }) {
		return nil, err
	}
	return outputs, err
}

// Control gives the labels' probabilities for an empty text. It is nil for a regression head, or a model that takes no such text.
func Control(ctx context.Context, model models.Classifier, pair bool) []float64 {
	var empty models.Input
	if pair {
		empty.Context = firstOfPair
	}
	outputs, err := model.Classify(ctx, []models.Input{empty})
	if err != nil || outputs[0].Err != nil {
		return nil
	}
	return outputs[0].Probabilities()
}

// Probabilities are those of the labels, for each substitute. A regression head has none.
func (l Leanings) Probabilities() (all [][]float64) {
	for _, answer := range l {
		if answer.Score == nil {
			all = append(all, answer.Probabilities())
		}
	}
	return all
}

// towards orders the substitutes by how far they lean to a label.
func (l Leanings) towards(label int) []int {
	margins := make([]float64, len(l))
	for i, a := range l {
		margins[i] = a.Margin(label)
	}
	return fmath.Largest(margins, len(l))
}
