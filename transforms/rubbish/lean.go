package rubbish

import (
	"context"
	"errors"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/search"
	"github.com/drivel-go/drivel/models"
)

// firstOfPair stands in for a pair's first text when the model's leanings are asked.
const firstOfPair = "A man is playing a guitar in the park."

// lean is nil if the model refuses one of the texts.
func lean(ctx context.Context, model models.Classifier, substitutes []string, pair bool) (search.Leanings, error) {
	var first string
	if pair {
		first = firstOfPair
	}
	leanings, err := search.Lean(ctx, asker(model, first), substitutes)
	if _, refused := errors.AsType[rowFault](err); refused {
		return nil, nil
	}
	return leanings, err
}

// Leanings gives, for each of the Substitutes, the Model's probabilities on a text of nothing
// else, which for pairs follows a fixed first text. It is empty if the model refuses such texts.
func (p Params) Leanings(ctx context.Context, pairs bool) (probabilities [][]float64, _ error) {
	model, err := models.OpenClassifier(ctx, p.Model)
	if err != nil {
		return nil, err
	}
	leanings, err := lean(ctx, model, p.Substitutes, pairs)
	for _, answer := range leanings {
		probabilities = append(probabilities, fmath.Softmax(answer.Logits))
	}
	return probabilities, err
}
