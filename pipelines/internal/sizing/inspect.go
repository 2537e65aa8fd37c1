package sizing

import (
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/transforms/batch"
)

// Screening prices a row of an inspection. A few in a hundred are embedded, and the rest of the work comes to as much.
func Screening(embedder identity.Model) batch.Cost {
	cost := embedder.Cost(1)
	cost.SecondsPerToken /= 16
	return cost
}

// Reference prices the embedding of up to so many sentences, and learning from them.
func Reference(embedder identity.Model, saved run.Saved, sentences int) (coreSeconds float64) {
	const learning = 1.3
	meanBytes := float64(saved.TextBytes()) / float64(saved.Rows())
	rows := min(float64(saved.Rows()), float64(sentences)*min(1, sentenceBytes/meanBytes))
	return learning * rows * embedder.Cost(1).OfQuery(meanBytes)
}
