package html

import (
	"context"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

const flipsEach = 5

func init() {
	layouts[catalog.Sensitivity] = layout{
		ID: "words", Template: "words",
		Lead: "How often the label changes when a word is replaced by another that fits. " +
			"A flip can be the right answer, as from “good” to “bad”. It is a fault where the word should not matter.",
		read: func(ctx context.Context, r *review.Run, each func(int) int) (any, error) {
			v := new(wordsView)
			return v, v.read(ctx, r, each(mostWords))
		},
	}
}

type wordsView struct {
	// Words are the first of the Flipping ones, among those Tried.
	Words           []wordRow
	Flipping, Tried int64
	Overall         schemas.Metric
}

type wordRow struct {
	schemas.Word
	Rate, Low, High float64
	Examples        []flip
}

type flip struct {
	Lines       []terminal.Line
	MeaningKept bool
}

func (v *wordsView) read(ctx context.Context, r *review.Run, most int) error {
	v.Tried = r.Count("words_tried")
	v.Overall = r.Metric("flip_rate", "")
	var shown []schemas.Word
	for w, err := range review.Rows[schemas.Word](ctx, r, catalog.Words) {
		if err != nil {
			return err
		}
		if w.Flips == 0 {
			continue
		}
		v.Flipping++
		if len(shown) < most {
			shown = append(shown, w)
		}
	}
	flips, err := terminal.Flips(shown, flipsEach, review.Rows[schemas.Perturbation](ctx, r, catalog.Perturbations))
	for _, w := range shown {
		row := wordRow{Word: w, Rate: *w.FlipRate, Low: *w.FlipRateLow, High: *w.FlipRateHigh}
		for _, p := range flips[w.Word] {
			row.Examples = append(row.Examples, flip{terminal.FlipLines(&p), optional.Value(p.MeaningKept)})
		}
		v.Words = append(v.Words, row)
	}
	return err
}
