package modeltest

import (
	"context"

	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
)

// An Embedder sums the vectors of a text's tokens. A token's vector has its meaning first, and then some noise of its own.
type Embedder struct {
	// Meanings are by lower-case word. Other words mean nothing.
	Meanings map[string]float32
}

func init() {
	models.RegisterEmbedder("modeltest", func(_ context.Context, spec models.Spec) (models.Embedder, error) {
		return decode[Embedder](spec)
	})
}

// Spec names e.
func (e Embedder) Spec() models.Spec { return encode("embedder", e) }

// Profile implements models.Profiler.
func (Embedder) Profile() models.Profile { return models.Profile{Reproducible: true} }

// Embed implements models.Embedder.
func (e Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	const noisy = 31
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = make([]float32, 1+noisy)
		for _, token := range words.Tokens(text) {
			word := words.Fold(token.Text)
			vectors[i][0] += e.Meanings[word]
			bits := seed.Hash(0, "noise", word)
			for bit := range noisy {
				vectors[i][1+bit] += float32(bits>>bit&1)/4 - 0.125
			}
		}
	}
	return vectors, ctx.Err()
}
