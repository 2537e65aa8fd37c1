package shortcuts

import (
	"math"
	"slices"
)

// A search that stops early has a seventh round, in which the finalists that are still in doubt get the rest of their rows.

// firstRows is how many every finalist is tried on.
func (s Settings) firstRows() int {
	const few = 20
	if s.StopEarly {
		return few
	}
	return s.confirmingRows()
}

func (s Settings) planFinishing(l *Ledger) ([]Batch, error) {
	left := s.share(100) - int(l.Coverage.ModelCalls)
	rows := l.readRows()
	trials := s.newTrials(l)
	for _, i := range l.inDoubt(s.confirmingRows()) {
		carriers := l.rowsFor(l.Arms[i], rows, s.confirmingRows())
		carriers = carriers[min(len(carriers), s.firstRows()):]
		if trials.calls+len(carriers)+trials.costOfReading(carriers) > left {
			break
		}
		trials.insert(i, carriers)
	}
	return batchesOf(trials.passes(), nil, true), nil
}

// inDoubt gives the places of the user's words and of the arms that so many rows might flag.
// Those of the strongest honest cues follow, where the rule of strength would hold an arm against them.
func (l *Ledger) inDoubt(rows int) (places []int) {
	gold := l.goldOf()
	weakestRival := math.Inf(1)
	for i, a := range l.Arms {
		best := a.atBest(rows)
		if l.judge(best, gold).rule != noRule || l.term(a).Listed {
			places = append(places, i)
		}
		if l.outdoesHonestCues(best) {
			weakestRival = min(weakestRival, l.strongestHonest(a))
		}
	}
	for i, a := range l.Arms {
		isRival := isHonest(a) && a.Shift*shiftDoubt >= weakestRival
		if isRival && !slices.Contains(places, i) {
			places = append(places, i)
		}
	}
	return places
}

// shiftDoubt is how much larger a shift may be than its first rows show.
const shiftDoubt = 1.25

// atBest is the arm as it would be after so many rows, if its first ones had been unlucky.
func (a Arm) atBest(rows int) Arm {
	a.Shift *= shiftDoubt
	a.Flips = int64(math.Ceil(a.flips().high() * float64(rows)))
	a.Tried = int64(rows)
	return a
}
