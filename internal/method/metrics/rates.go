package metrics

import (
	"slices"

	"github.com/drivel-go/drivel/schemas"
)

// Sensitivity is the metrics of the words and perturbations tables, in the summary's order.
var Sensitivity = []Definition{
	{"rows", grand}, {"rows_empty", grand}, {"rows_error", grand}, {"words", grand}, {"words_tried", grand},
	{"sentences_tried", grand}, {"sentences_skipped", grand}, {"model_calls", grand},
	{"rounds", grand}, {"pulls", grand}, {"pulls_per_draw", grand},
	{"perturbations", count}, {"flips", count}, {"flip_rate", ratio}, {"meaning_kept_rate", ratio},
}

// Verified is Sensitivity for words that were chosen on other text.
var Verified = append(slices.Clip(Sensitivity), Definition{"sasr", share})

// Count adds to a total that is over all labels.
func (t Tally) Count(metric string, n int64) {
	total := t.at("", metric)
	total.N, total.Sum = total.N+n, total.Sum+float64(n)
}

func (t Tally) word(w schemas.Word) {
	t.Count("words", 1)
	t.Count("words_tried", min(1, w.SentencesTried))
	t.Count("sentences_tried", w.SentencesTried)
	t.Count("sentences_skipped", w.SentencesSkipped)
	t.Count("model_calls", w.Calls)
	t.Count("pulls", w.Pulls)
	if w.SentencesTried > 0 {
		groupOf(t.Record).addIf("sasr", w.Flips > 0)
	}
}

// perturbations counts each input row as one observation, since its
// replacements are far from independent. It counts under its predicted label.
func perturbations(see func(Observation), rows []schemas.Perturbation) {
	for len(rows) > 0 {
		first := rows[0]
		g := groupOf(see, &first.OriginalPredicted)
		var all, flipped, judged, kept float64
		for ; len(rows) > 0 && rows[0].RowIndex == first.RowIndex; rows = rows[1:] {
			r := &rows[0]
			g.add("perturbations", 1)
			g.addIf("flips", r.Flipped)
			if all += r.Weight; r.Flipped {
				flipped += r.Weight
			}
			if r.MeaningKept != nil {
				if judged++; *r.MeaningKept {
					kept++
				}
			}
		}
		g.addRatio("flip_rate", flipped, all)
		g.addRatio("meaning_kept_rate", kept, judged)
	}
}

// ratio is Sum over Whole, and its linearised variance.
func (t *total) ratio() (r, variance float64) {
	r, n := min(1, t.Sum/t.Whole), float64(t.N)
	residuals := t.Squares - float64(2*r*t.Products) + float64(r*r*t.WholeSquares)
	return r, max(0, residuals) / (t.Whole * t.Whole) * n / (n - 1)
}

// MeanOfRates is the mean of a few sentences' flip rates, with a 95% interval.
// That is Wilson's at the effective sample size. A few sentences say little of
// their own spread, so it is pulled towards the worst case, all or nothing.
func MeanOfRates(rates []float64) (mean, low, high float64) {
	const doubt = 2 // sentences' worth of the worst case
	n := float64(len(rates))
	for _, r := range rates {
		mean += r
	}
	mean /= n
	dispersion := 1.0
	if worst := mean * (1 - mean); worst > 0 {
		var squares float64
		for _, r := range rates {
			squares += float64((r - mean) * (r - mean))
		}
		dispersion = min(1, (squares/worst+doubt)/(n-1+doubt))
	}
	low, high = wilson(mean, n/dispersion, normal95)
	if mean == 0 {
		low = 0 // rounding must not rank such words
	}
	return mean, low, high
}
