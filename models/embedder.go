package models

import (
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/inference/engine"
)

// An Embedder places texts in a space where those of like meaning point the same way.
type Embedder interface {
	// Embed returns a vector for each text, all of one length. They need not be normalised.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

var embedders = &kind[Embedder]{builtIn: openEmbedder, guard: func(m Embedder, _ Spec) (Embedder, error) { return &guardedEmbedder{m}, nil }}

// RegisterEmbedder is RegisterClassifier for embedding models.
func RegisterEmbedder(scheme string, open func(context.Context, Spec) (Embedder, error)) {
	embedders.register(scheme, open)
}

// ResolveEmbedder is ResolveClassifier for embedding models.
func ResolveEmbedder(ctx context.Context, spec Spec) (Spec, error) {
	m, err := embedders.open(ctx, spec, true)
	return m.spec, err
}

// OpenEmbedder returns the model, which is loaded once for each process. A
// Hugging Face encoder gives the mean of its last hidden states.
func OpenEmbedder(ctx context.Context, spec Spec) (Embedder, error) {
	m, err := embedders.open(ctx, spec, false)
	return m.model, err
}

// UnknownShare is how much of a text, from 0 to 1, the embedder has no tokens for. It is 0 for a registered one.
func UnknownShare(e Embedder, text string) float64 {
	if g, isGuarded := e.(*guardedEmbedder); isGuarded {
		e = g.Embedder
	}
	if own, isOwn := e.(nativeEmbedder); isOwn {
		return own.tokenizer.UnknownShare(text)
	}
	return 0
}

// A guardedEmbedder is used by its address, so that any back end can be a key.
type guardedEmbedder struct{ Embedder }

func (g guardedEmbedder) Profile() Profile { return ProfileOf(g.Embedder) }

func (g guardedEmbedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	vectors, err := g.Embedder.Embed(ctx, texts)
	bad := func(v []float32) bool { return len(v) != len(vectors[0]) || !finite(v) }
	if err == nil && (len(vectors) != len(texts) || slices.ContainsFunc(vectors, bad)) {
		return nil, fmt.Errorf("the embedding model did not give %d finite vectors of one length", len(texts))
	}
	return vectors, err
}

type nativeEmbedder struct{ *native }

func openEmbedder(ctx context.Context, spec Spec) (Embedder, Spec, error) {
	n, spec, err := openNative(ctx, spec, engine.Embed)
	return nativeEmbedder{n}, spec, err
}

func (e nativeEmbedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	sequences, vectors := make([]engine.Sequence, len(texts)), make([][]float32, len(texts))
	for i, text := range texts {
		sequences[i], _ = e.encode(Input{Text: text})
	}
	return vectors, e.model.Run(ctx, sequences, func(i int, mean []float32) { vectors[i] = slices.Clone(mean) })
}
