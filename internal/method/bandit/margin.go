package bandit

import (
	"cmp"
	"slices"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/method/policy"
)

// The margin policy spends its calls on the words that may lie on either side of the cut below the topWords.
const topWords = 20

func (s Settings) readsMargins() bool { return s.Policy == policy.Margin && !s.Exhaustive }

// isEven is true of the first eighth of the rounds, which treat all words alike.
func (s Settings) isEven(round int) bool { return round < max(1, s.Rounds()/8) }

// An offer is a pull that could be made, and the variance that it would take from the words near the cut, for each call.
type offer struct {
	word *Word
	// sentence is untriedSentence for the next such.
	sentence int
	worth    float64
}

const untriedSentence = -1

// spendAtTheCut makes the pulls that are worth most. It reports whether it ran out of those before it did of calls.
func (p *planner) spendAtTheCut(l Ledger) (hasCallsLeft bool) {
	inPlay := l[:p.InPlay(len(l))]
	estimates := inPlay.estimates()
	cut := cutOf(estimates)
	var offers []offer
	for i, e := range estimates {
		offers = append(offers, p.offersOf(&inPlay[i], e, nearness(e, cut))...)
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.worth, a.worth) })
	for _, o := range offers {
		if o.sentence == untriedSentence {
			o.sentence = len(o.word.Tried)
		}
		if !p.pullSentence(o.word, o.sentence) {
			return false
		}
	}
	return true
}

// cutOf lies between the last of the top words and the next. Of few words, the top is the upper half.
func cutOf(estimates []estimate) float64 {
	var lows []float64
	for _, e := range estimates {
		lows = append(lows, e.low)
	}
	if len(lows) < 2 {
		return 0
	}
	slices.Sort(lows)
	last := len(lows) - min(topWords, len(lows)/2)
	return (lows[last] + lows[last-1]) / 2
}

// nearness is the normal density of a word's estimate at the cut.
func nearness(e estimate, cut float64) float64 {
	const slope = 0.6 // about how much the low end of an interval moves with the rate
	deviation := float64(slope*e.deviation()) + 1e-6
	z := (e.low - cut) / deviation
	return fmath.Exp(-z*z/2) / deviation
}

// offersOf a word are for one round, after which its estimate is looked at again.
func (p *planner) offersOf(w *Word, e estimate, nearness float64) (offers []offer) {
	const mostNewSentences = 4
	weight := nearness / max(1, e.sentences()*e.sentences())
	take := float64(p.Take())
	for left := e.untried; left > max(0, e.untried-mostNewSentences); left-- {
		gain := e.untriedVariance(left) - e.untriedVariance(left-1)
		offers = append(offers, offer{w, untriedSentence, weight * gain / float64(p.DearestPull())})
	}
	for _, g := range e.guesses {
		for left := g.untried; left > 0; left -= take {
			gain := g.variance(left) - g.variance(max(0, left-take))
			offers = append(offers, offer{w, g.sentence, weight * gain / min(left, take)})
		}
	}
	return offers
}
