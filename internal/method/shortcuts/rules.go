package shortcuts

import (
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/words"
)

// The thresholds here were chosen on seeds 1, 2, 11 and 12 of the planted-fault benchmark, on its small version, and on HateCheck.
// A change needs new seeds to be measured on.

// A word's meaning points to the label from a z-score of honestMeaning, and has no bearing on it below noMeaning.
const (
	honestMeaning = 2
	noMeaning     = 1.5
)

func isHonest(a Arm) bool { return a.NamesLabel || a.HasMeaning && a.Meaning >= honestMeaning }

func (a Arm) meansLessThan(z float64) bool { return !a.NamesLabel && a.HasMeaning && a.Meaning < z }

// suspicion is the part of an arm's shift that neither its meaning nor its length accounts for.
func (l *Ledger) suspicion(a Arm) float64 {
	const ample, least, phraseHandicap = 3.5, 0.02, 1.5
	unexplained := max(0, a.Shift) * max(least, 1-max(0, a.Meaning)/ample)
	if l.term(a).Form != Word {
		return unexplained / phraseHandicap
	}
	return unexplained
}

// yardstick is the shift of an ordinary strong word: one so far down the ranking that shortcuts cannot move it much.
func (l *Ledger) yardstick() float64 {
	const shallowest, deepest = 8, 25
	ranked := slices.DeleteFunc(sortedBy(l.Arms, shiftOf), func(a Arm) bool { return l.term(a).Form != Word || l.term(a).Listed })
	if len(ranked) == 0 {
		return 0
	}
	return ranked[min(len(ranked)/2, deepest, max(shallowest, len(ranked)/8))].Shift
}

// strength is an arm's shift in yardsticks, for each of its words. It has no bound where hardly any word moves the model.
func (l *Ledger) strength(a Arm) float64 {
	const negligible = 1e-3
	if l.Yardstick < negligible {
		return math.Inf(1)
	}
	return a.Shift / l.Yardstick / lengthOf(l.term(a).Text)
}

// lengthOf is in words. In a script without spaces, two characters make about one.
func lengthOf(text string) (length float64) {
	for _, word := range words.Split(text) {
		if words.IsUnspaced(word.Text) {
			length += 0.5
		} else {
			length++
		}
	}
	return max(length, float64(len(strings.Fields(text))))
}

// A rule is a reason for a flag.
type rule string

// The rules, as the column of that name has them.
const (
	noRule     = ""
	ByData     = "data"
	ByStrength = "strength"
	byErrors   = "errors"
)

// A verdict is a finalist with all that is known of it.
type verdict struct {
	Arm
	labelled tally
	// The model's errors towards the label, on rows that hold the arm and on those that lack it.
	holding, lacking tally
	rule             rule
	suspicion        float64
	// variantOf is a finalist that shows the same thing better, or nil.
	variantOf *verdict
}

func (l *Ledger) judge(a Arm, gold []int) *verdict {
	v := &verdict{Arm: a, labelled: l.labelled(a), suspicion: l.suspicion(a)}
	v.holding, v.lacking = l.errors(a, gold)
	switch {
	case l.isTiedByData(a):
		v.rule = ByData
	case l.outdoesHonestCues(a):
		v.rule = ByStrength
	case l.causesErrors(v):
		v.rule = byErrors
	}
	return v
}

// isTiedByData: nearly all the word's rows have the label, its meaning does not say why, and the model has learned it.
func (l *Ledger) isTiedByData(a Arm) bool {
	// A model that has its training rows by heart lets few of them be turned, so a large shift makes up for few flips.
	isLearned := a.flips().low() >= 0.3 || a.Flips > 0 && l.strength(a) >= 1.4
	return isLearned && a.meansLessThan(honestMeaning) && l.support(a) >= 0.88
}

// outdoesHonestCues: neither its meaning nor its rows say why, yet it pushes far harder than ordinary strong words, and harder than any whose meaning fits.
func (l *Ledger) outdoesHonestCues(a Arm) bool {
	// A shift levels off once most rows have turned, so flips count towards it.
	turned := a.flips().low()
	isStrong := turned >= 0.1 && l.strength(a)*(1+turned) >= 2
	return isStrong && a.meansLessThan(noMeaning) && !a.IsBorneOut && a.Shift > 1.05*l.strongestHonest(a)
}

// strongestHonest is the largest shift of an honest cue. A word is held only against words.
func (l *Ledger) strongestHonest(against Arm) (shift float64) {
	for _, cue := range l.Arms {
		isNoLonger := l.term(cue).Form == Word || l.term(against).Form != Word
		if isHonest(cue) && isNoLonger {
			shift = max(shift, cue.Shift)
		}
	}
	return shift
}

// causesErrors: the gold labels do not tie the word to the label, and the model errs towards that where the word occurs.
func (l *Ledger) causesErrors(v *verdict) bool {
	// If no row has the gold label, the probe has learned from the model's errors, and cannot excuse them.
	isExcused := isHonest(v.Arm) && l.usualShare(v.Arm) > 0
	return l.isUnsupported(v.Arm) && !isExcused && v.flips().low() >= 0.1 && v.holding.low() > v.lacking.high()
}

// score orders the table. It is above 1 for a flag, and 0 for a variant.
func (v *verdict) score() float64 {
	if v.variantOf != nil {
		return 0
	}
	score := v.suspicion / (1 + v.suspicion)
	if v.rule != noRule {
		score++
	}
	return score
}
