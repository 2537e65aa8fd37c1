package bandit

import "github.com/drivel-go/drivel/schemas"

// Weights say how many of a word's sampled sentences each tried one stands for, in a rate over several words.
type Weights map[string]weight

type weight struct {
	value float64
	// only is the one row that counts, or -1 if all do.
	only int64
}

// Weigh finds the weights. A bandit stops early on words that start badly, so
// their means lean low. Where it has had that choice, only each word's first
// sentence counts, which was drawn before anything was known.
func (s Settings) Weigh(arms []schemas.Arm, words []schemas.Word) Weights {
	all, chose := Weights{}, false
	for _, w := range words {
		if seen := w.SentencesTried + w.SentencesSkipped; seen > 0 {
			all[w.Word] = weight{float64(w.SentencesSampled) / float64(seen), -1}
			chose = chose || seen < w.SentencesSampled && s.Policy != "uniform"
		}
	}
	for i := 0; chose && i < len(arms); i++ {
		all[arms[i].Word] = weight{float64(len(arms[i].Sentences)), arms[i].Sentences[0].RowIndex}
	}
	return all
}

// Of is the weight of a word's sentence.
func (all Weights) Of(word string, row int64) float64 {
	if w := all[word]; w.only < 0 || w.only == row {
		return w.value
	}
	return 0
}

// Counts reports whether a probe's trials have any weight. The margin policy goes back to a sentence
// by what flipped there, so only its first pull is a fair sample. That probe alone has the spare replacements.
func (s Settings) Counts(p schemas.Probe, pullsOfItsSentence int) bool {
	return !s.readsMargins() || pullsOfItsSentence == 1 || len(p.Spare) > 0
}
