package shortcuts

// honestMeaning is the z-score from which a word's meaning is taken to point to the label.
const honestMeaning = 2.5

func isHonest(a Arm) bool { return a.HasMeaning && a.Meaning >= honestMeaning }

// suspicion is the part of an arm's shift that its meaning does not account for.
func suspicion(a Arm) float64 {
	const ample, least = 4, 0.02
	return max(0, a.Shift) * max(least, 1-max(0, a.Meaning)/ample)
}

// A rule is a reason for a flag.
type rule string

const (
	noRule rule = ""
	// byData: the input's own rows tie the word to the label, and its meaning does not.
	byData rule = "data"
	// byStrength: its meaning does not point to the label, and yet it outdoes the words whose meaning does.
	byStrength rule = "strength"
	// byErrors: the gold labels do not tie it to the label, and the model errs where it occurs.
	byErrors rule = "errors"
)

// A verdict is a finalist with all that is known of it.
type verdict struct {
	Arm
	labelled tally
	// The model's errors towards the label, on rows that hold the arm and on those that lack it.
	holding, lacking tally
	// rival is the strongest honest cue that is no longer, or nil.
	rival *Arm
	rule  rule
	// variantOf is a finalist that shows the same thing better, or nil.
	variantOf *verdict
}

func (l *Ledger) judge(a Arm, gold []int) *verdict {
	v := &verdict{Arm: a, labelled: l.labelled(a), rival: l.rivalOf(a)}
	v.holding, v.lacking = l.errors(a, gold)
	meansLessThan := func(z float64) bool { return a.HasMeaning && a.Meaning < z }
	flipsAtLeast := a.flips().low()
	outdoesRival := v.rival != nil && a.Shift >= 1.1*v.rival.Shift
	switch {
	case meansLessThan(2) && flipsAtLeast >= 0.05 && l.support(a) >= 0.88:
		v.rule = byData
	case meansLessThan(1.5) && (outdoesRival && flipsAtLeast >= 0.1 || flipsAtLeast >= 0.7):
		v.rule = byStrength
	case l.isUnsupported(a) && flipsAtLeast >= 0.1 && v.holding.low() > v.lacking.high():
		v.rule = byErrors
	}
	return v
}

func (l *Ledger) rivalOf(a Arm) (rival *Arm) {
	for i, other := range l.Arms {
		isNoLonger := l.term(other).Form == Word || l.term(a).Form != Word
		if isHonest(other) && isNoLonger && other.Term != a.Term && (rival == nil || other.Shift > rival.Shift) {
			rival = &l.Arms[i]
		}
	}
	return rival
}

// score orders the table. It is above 1 for a flag, and 0 for a variant.
func (v *verdict) score() float64 {
	if v.variantOf != nil {
		return 0
	}
	score := suspicion(v.Arm) / (1 + suspicion(v.Arm))
	if v.rule != noRule {
		score++
	}
	return score
}
