package modeltest

import (
	"context"

	"github.com/drivel-go/drivel/models"
)

// A MaskFiller offers the same words for every blank, each half as likely as the one before.
type MaskFiller struct{ Words []string }

func init() {
	models.RegisterMaskFiller("modeltest", func(_ context.Context, spec models.Spec) (models.MaskFiller, error) {
		return decode[MaskFiller](spec)
	})
}

// Spec names f.
func (f MaskFiller) Spec() models.Spec { return encode("filler", f) }

// Profile implements models.Profiler.
func (MaskFiller) Profile() models.Profile { return models.Profile{Reproducible: true} }

// FillMask implements models.MaskFiller.
func (f MaskFiller) FillMask(ctx context.Context, blanks []models.Blank, n int) ([][]models.Fill, error) {
	all := make([][]models.Fill, len(blanks))
	for i := range all {
		probability := 1.0
		for _, word := range f.Words[:min(n, len(f.Words))] {
			probability /= 2
			all[i] = append(all[i], models.Fill{Word: word, Probability: probability})
		}
	}
	return all, ctx.Err()
}
