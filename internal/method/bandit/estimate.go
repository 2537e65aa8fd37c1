package bandit

import (
	"math"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/method/metrics"
)

// Most calls show no flip, but each shows how near it came. So the margin policy estimates what trying everything would give.

// These were chosen by replaying DistilBERT on MR, on other seeds than bench/replay has.
const (
	// A word starts with priorSentences of the usual rate.
	priorSentences = 3
	// A sentence's rate has dispersion times the variance that it would if all its replacements flipped, or none.
	dispersion = 0.3
	// kinship is the correlation between the flips of a sentence's untried replacements.
	kinship = 0.4
	// An untried replacement's margin lies about leastScale from a seen one, and movedScale of how far those moved.
	leastScale, movedScale = 1, 0.5
)

// chance is that an untried replacement flips the label. Those seen say where the margin lands, and by how much it moves.
func (t Tried) chance() float64 {
	var moved, chance float64
	for _, m := range t.Margins {
		moved += math.Abs(m - t.Original.Margin)
	}
	seen := float64(len(t.Margins))
	scale := leastScale + float64(movedScale*moved/seen)
	for _, m := range t.Margins {
		chance += 1 / (1 + fmath.Exp(m/scale))
	}
	return chance / seen
}

// A guess is at one sentence's rate.
type guess struct {
	// sentence is its place among the word's.
	sentence     int
	rate, chance float64
	untried, all float64
}

func guessAt(sentence int, t Tried) guess {
	g := guess{sentence: sentence, chance: t.chance(), untried: float64(len(t.Spare))}
	g.all = float64(t.Trials) + g.untried
	g.rate = (float64(t.Flips) + float64(g.untried*g.chance)) / g.all
	return g
}

// variance is that of the rate, while so many replacements are untried.
func (g guess) variance(untried float64) float64 {
	flips := untried * g.chance * (1 - g.chance) * (1 + float64((untried-1)*kinship))
	return flips / (g.all * g.all)
}

// An estimate is of a word's row in an exhaustive run.
type estimate struct {
	guesses []guess
	// untried counts the sentences that have no guess, and usual is the rate expected of them.
	untried, usual float64
	rate, low      float64
}

// estimateOf takes the rate of a word of which nothing is known.
func estimateOf(w *Word, prior float64) (e estimate) {
	var sum float64
	for i, t := range w.Tried {
		if t.Trials > 0 {
			e.guesses = append(e.guesses, guessAt(i, t))
			sum += e.guesses[len(e.guesses)-1].rate
		}
	}
	e.untried = float64(len(w.Index.Sentences) - len(w.Tried))
	e.usual = (sum + float64(priorSentences*prior)) / (float64(len(e.guesses)) + priorSentences)
	if e.sentences() == 0 {
		return e
	}
	e.rate = (sum + float64(e.untried*e.usual)) / e.sentences()
	squares := float64(e.untried * e.sentenceVariance())
	for _, g := range e.guesses {
		squares += float64((g.rate-e.rate)*(g.rate-e.rate)) + g.variance(g.untried)
	}
	e.low, _ = metrics.IntervalOfRates(e.rate, squares, e.sentences())
	return e
}

func (e estimate) sentences() float64 { return float64(len(e.guesses)) + e.untried }

func (e estimate) sentenceVariance() float64 { return dispersion * e.usual * (1 - e.usual) }

// untriedVariance is that of the sum of so many untried sentences' rates. They share the error in usual.
func (e estimate) untriedVariance(untried float64) float64 {
	known := e.sentences() - untried + priorSentences
	return float64(untried * e.sentenceVariance() * (1 + untried/known))
}

// deviation is the standard deviation of the rate.
func (e estimate) deviation() float64 {
	variance := e.untriedVariance(e.untried)
	for _, g := range e.guesses {
		variance += g.variance(g.untried)
	}
	return math.Sqrt(variance) / max(1, e.sentences())
}

// estimates are of every word.
func (l Ledger) estimates() []estimate {
	// The first sentences were chosen before anything was known.
	const usualRate = 0.05 // it counts as one of them, so that the mean is never 0
	sum, count := usualRate, 1.0
	for _, w := range l {
		if len(w.Tried) > 0 && w.Tried[0].Trials > 0 {
			sum += guessAt(0, w.Tried[0]).rate
			count++
		}
	}
	all := make([]estimate, len(l))
	for i := range l {
		all[i] = estimateOf(&l[i], sum/count)
	}
	return all
}
