package metrics

import (
	"cmp"
	"slices"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// A substitute's totals are kept beside the metrics, under names that none of them has.
const (
	cueUses = "uses of "
	cueRows = "rows with "
)

// CountCues adds the substitutes that a row used.
func (t Tally) CountCues(r *schemas.Rubbish) {
	uses := map[string]float64{}
	for _, e := range r.Edits {
		uses[e.Replacement]++
	}
	for substitute, n := range uses {
		t.at(*r.OriginalPredicted, cueUses+substitute).add(Observation{Reading: Reading{Value: n}})
		t.at(*r.OriginalPredicted, cueRows+substitute).add(Observation{Reading: Reading{Value: optional.Value(r.Confidence)}})
	}
}

// Cues gives a row for each label and substitute, a label's most used first.
// leanings has each substitute's probabilities, and control those of an empty text. Either may be empty.
func (t Tally) Cues(labels, substitutes []string, leanings [][]float64, control []float64) (cues []schemas.Cue) {
	for l, label := range labels {
		var all int64
		own := make([]schemas.Cue, len(substitutes))
		for s, substitute := range substitutes {
			c := &own[s]
			c.Label = label
			c.Substitute = substitute
			if len(leanings) > 0 {
				c.Probability = &leanings[s][l]
			}
			if len(control) > 0 {
				c.EmptyProbability = &control[l]
			}
			if rows := t[label][cueRows+substitute]; rows != nil {
				c.Uses = int64(t[label][cueUses+substitute].Count)
				c.Rows = rows.N
				c.Confidence = optional.OrNull(rows.Sum / float64(rows.N)) // a regression head has none
			}
			all += c.Uses
		}
		for i := 0; all > 0 && i < len(own); i++ {
			own[i].Share = new(float64(own[i].Uses) / float64(all))
		}
		slices.SortStableFunc(own, func(a, b schemas.Cue) int { return cmp.Compare(b.Uses, a.Uses) })
		cues = append(cues, own...)
	}
	return cues
}
