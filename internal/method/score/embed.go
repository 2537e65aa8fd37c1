package score

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/drivel-go/drivel/models"
)

// vectorsKept of the usual embedder take about 25 MB.
const vectorsKept = 1 << 14

type vectorMemo struct {
	model models.Embedder
	// mu is held through a call, which fills every core, so that jobs which ask at once pay once.
	mu      sync.Mutex
	vectors *simplelru.LRU[digest, []float32]
}

// Embed takes any number of texts. In a context from Share, it embeds a text once for all who ask.
func Embed(ctx context.Context, model models.Embedder, texts []string) ([][]float32, error) {
	memos, shares := ctx.Value(sharedKey{}).(*sync.Map)
	if !shares {
		return InParts(ctx, model, texts, model.Embed)
	}
	vectors, _ := simplelru.NewLRU[digest, []float32](vectorsKept, nil) // only a size under 1 fails
	shared, _ := memos.LoadOrStore(model, &vectorMemo{model: model, vectors: vectors})
	return InParts(ctx, model, texts, shared.(*vectorMemo).embed)
}

func (m *vectorMemo) embed(ctx context.Context, texts []string) ([][]float32, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := make([][]float32, len(texts))
	var unknown []string
	for i, text := range texts {
		known, isKnown := m.vectors.Get(sha256.Sum256([]byte(text)))
		if all[i] = slices.Clone(known); !isKnown {
			unknown = append(unknown, text)
		}
	}
	fresh, err := m.model.Embed(ctx, unknown)
	if err != nil {
		return nil, err
	}
	for i, text := range texts {
		if all[i] == nil {
			all[i], fresh = fresh[0], fresh[1:]
			m.vectors.Add(sha256.Sum256([]byte(text)), slices.Clone(all[i]))
		}
	}
	return all, nil
}
