package pipelines

import (
	"context"

	"github.com/drivel-go/drivel/internal/method/search"
	"github.com/drivel-go/drivel/models"
)

func (r *run) publishCues(ctx context.Context, substitutes []string) error {
	model, err := models.OpenClassifier(ctx, r.Model)
	if err != nil {
		return err
	}
	leanings, err := search.Lean(ctx, model, substitutes, r.pairs())
	if err != nil {
		return err
	}
	return publishSmall(ctx, r, "cues", r.tally.Cues(r.manifest.Labels, substitutes, leanings.Probabilities()))
}
