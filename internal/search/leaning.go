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

// Lean asks the model about each substitute, six times over.
func Lean(ctx context.Context, model Model, substitutes []string) (Leanings, error) {
	texts := make([]string, len(substitutes))
	for i, s := range substitutes {
		texts[i] = strings.Join(slices.Repeat([]string{s}, 6), " ")
	}
	return model(ctx, texts)
}

// towards orders the substitutes by how far they lean to a label.
func (l Leanings) towards(label int) []int {
	margins := make([]float64, len(l))
	for i, a := range l {
		margins[i] = fmath.Margin(fmath.Handicap(a.Logits, a.Cutoff), label)
	}
	return fmath.Largest(margins, len(l))
}
