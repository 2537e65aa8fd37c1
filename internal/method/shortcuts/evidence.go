package shortcuts

import (
	"slices"

	"github.com/drivel-go/drivel/internal/method/metrics"
)

// A tally is so many hits among so many rows.
type tally struct{ hits, rows int64 }

func (t *tally) add(isHit bool) {
	t.rows++
	if isHit {
		t.hits++
	}
}

func (t tally) share() float64 { return float64(t.hits) / float64(max(1, t.rows)) }

// low and high are the ends of the share's 95% interval.
func (t tally) low() float64 {
	low, _ := metrics.Wilson(t.hits, t.rows)
	return low
}

func (t tally) high() float64 {
	_, high := metrics.Wilson(t.hits, t.rows)
	return high
}

func (a Arm) flips() tally { return tally{a.Flips, a.Tried} }

// hasGold reports whether most of an arm's rows have gold labels.
func (l *Ledger) hasGold(a Arm) bool {
	_, labelled := l.term(a).withLabel(a.Label)
	return 2*labelled > l.term(a).Rows
}

// answerTo is the label that a row of the sample has got in any round, or noLabel.
func (l *Ledger) answerTo(row int) int {
	at, confirmed := slices.BinarySearchFunc(l.Confirming, row, func(p Pass, row int) int { return p.Row - row })
	if confirmed && l.Confirming[at].Original.Fault == "" {
		return l.Confirming[at].Original.Label
	}
	return l.predicted(row)
}

// labelled counts the rows that hold an arm and have its label: the gold one, or else the predicted one.
func (l *Ledger) labelled(a Arm) (t tally) {
	if l.hasGold(a) {
		t.hits, t.rows = l.term(a).withLabel(a.Label)
		return t
	}
	for _, row := range a.Holders {
		if label := l.answerTo(row); label != noLabel {
			t.add(label == a.Label)
		}
	}
	return t
}

// usualShare is that of the arm's label among all rows, counted in the same way.
func (l *Ledger) usualShare(a Arm) float64 {
	if l.hasGold(a) {
		return l.All.shareOf(a.Label)
	}
	var t tally
	for _, row := range l.readRows() {
		t.add(l.predicted(row) == a.Label)
	}
	return t.share()
}

// support is how surely an arm's rows have its label. It is 0 unless they have it more often than other rows do.
// For a label that most rows have, it is the share that would raise even odds as much.
func (l *Ledger) support(a Arm) float64 {
	low, usual := l.labelled(a).low(), l.usualShare(a)
	if low <= usual {
		return 0
	}
	usual = max(0.5, usual)
	return low * (1 - usual) / (float64(low*(1-usual)) + float64(usual*(1-low)))
}

// leadingSupport is enough to keep an arm in play.
const leadingSupport = 0.65

// isUnsupported reports whether the gold labels show that an arm does not even double the odds of its label, or seldom has it.
func (l *Ledger) isUnsupported(a Arm) bool {
	const leastOthers, seldom = 10, 0.3
	t := l.labelled(a)
	if !l.hasGold(a) || t.rows-t.hits < leastOthers {
		return false
	}
	usual := l.usualShare(a)
	atDoubleOdds := 2 * usual / (1 + usual)
	return t.high() <= max(seldom, atDoubleOdds)
}

// errors counts, among rows with another gold label, those that get the arm's all the same. It keeps apart those that hold the arm.
func (l *Ledger) errors(a Arm, gold []int) (holding, lacking tally) {
	for row, label := range gold {
		if label == noLabel || label == a.Label || l.answerTo(row) == noLabel {
			continue
		}
		isWrong := l.answerTo(row) == a.Label
		if a.isIn(row) {
			holding.add(isWrong)
		} else if row < len(l.Read) {
			lacking.add(isWrong)
		}
	}
	return holding, lacking
}
