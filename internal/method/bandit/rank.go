package bandit

import (
	"cmp"
	"slices"

	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/method/policy"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/schemas"
)

// Rank closes the ledger. Words come by falling flip_rate_low, or by the margin policy's estimate of that. Those never tried come last.
func (s Settings) Rank(l Ledger) []schemas.Word {
	if s.Exhaustive {
		s.play(l)
	}
	rows := make([]schemas.Word, len(l))
	lows := map[string]float64{}
	for i := range l {
		rows[i] = s.row(&l[i])
		lows[rows[i].Word] = *cmp.Or(rows[i].FlipRateLow, new(-1.0))
	}
	if s.readsMargins() {
		for i, e := range l.estimates() {
			if rows[i].FlipRate != nil {
				lows[rows[i].Word] = e.low
				rows[i].Sensitivity = new(e.rate)
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b schemas.Word) int { return cmp.Compare(lows[b.Word], lows[a.Word]) })
	return rows
}

func (s Settings) row(w *Word) schemas.Word {
	row := schemas.Word{
		Word: w.Index.Word, Occurrences: w.Index.Occurrences, Sentences: w.Index.Rows,
		SentencesSampled: int64(len(w.Index.Sentences)), Pulls: w.Arm.Pulls, Calls: w.Calls,
	}
	var rates []float64
	for _, t := range w.Tried {
		if t.Trials > 0 {
			rates = append(rates, float64(t.Flips)/float64(t.Trials))
			row.Perturbations, row.Flips = row.Perturbations+t.Trials, row.Flips+t.Flips
		}
	}
	row.SentencesTried, row.SentencesSkipped = int64(len(rates)), int64(len(w.Tried)-len(rates))
	if len(rates) > 0 {
		mean, low, high := metrics.MeanOfRates(rates)
		row.FlipRate, row.FlipRateLow, row.FlipRateHigh = &mean, &low, &high
	}
	if w.Arm.Pulls > 0 {
		row.Sensitivity = new(policy.ByName[s.Policy].Value(&w.Arm))
	}
	return row
}

// play is the published bandit, over predictions that are all in hand. A pull
// draws one of the word's sentences, and one of that sentence's replacements.
func (s Settings) play(l Ledger) {
	var arms []*policy.Arm
	var sentences [][]Tried
	for i := range l {
		if usable := slices.DeleteFunc(slices.Clone(l[i].Tried), func(t Tried) bool { return t.Trials == 0 }); len(usable) > 0 {
			arms, sentences = append(arms, &l[i].Arm), append(sentences, usable)
		}
	}
	r := seed.Rand(s.Seed, "steps")
	policy.ByName[s.Policy].Play(arms, s.Steps, r, func(arm int) float64 {
		t := sentences[arm][r.IntN(len(sentences[arm]))]
		if r.Int64N(t.Trials) < t.Flips {
			return s.reward(1, true)
		}
		return s.reward(0, t.Flips > 0)
	})
}
