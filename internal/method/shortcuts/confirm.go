package shortcuts

import "slices"

// The sixth round counts the finalists' flips on new rows, each of which the classifier itself confirms.

func (s Settings) planConfirming(l *Ledger) ([]Batch, error) {
	left := s.share(100) - int(l.Coverage.ModelCalls)
	rowsEach := s.confirmingRows()
	// The originals and the arms' own rows add about a fifth.
	callsEach := rowsEach + rowsEach/5
	l.Arms = l.finalists(min(mostFinalists, left/callsEach))

	rows, gold := l.readRows(), l.goldOf()
	trials := s.newTrials(l)
	for i, a := range l.Arms {
		carriers := l.rowsFor(a, rows, s.firstRows())
		holders := l.holdersToRead(a, gold)
		if trials.calls+len(carriers)+trials.costOfReading(slices.Concat(carriers, holders)) > left {
			l.Arms = l.Arms[:i]
			break
		}
		trials.insert(i, carriers)
		trials.read(holders)
	}
	return batchesOf(trials.passes(), nil, true), nil
}

// finalists are those that a rule might flag, and the strongest honest cues to hold them against. Those that matter most come first.
func (l *Ledger) finalists(room int) []Arm {
	strong := l.withoutRedundant(l.Arms)
	suspect := sortedBy(strong, l.suspicion)
	list := l.newShortlist(room, suspect)
	// Each of these has a share of the room: the most suspect, the honest words and phrases, and the prospects of two rules.
	list.take(divideUp(room, 4), suspect, func(Arm) bool { return true })
	list.take(divideUp(room, 12), strong, func(a Arm) bool { return isHonest(a) && l.term(a).Form == Word })
	list.take(room/20, strong, func(a Arm) bool { return isHonest(a) && l.term(a).Form != Word })
	list.take(divideUp(room, 3), suspect, func(a Arm) bool { return l.support(a) >= leadingSupport })
	list.take(room/4, strong, l.isUnsupported)
	list.fill(suspect)
	return list.arms
}

// holdersToRead are some of an arm's own rows, enough for any rule. Where there are gold labels, they are those on which it could cause an error.
func (l *Ledger) holdersToRead(a Arm, gold []int) (rows []int) {
	const n = 40
	hasGold := l.hasGold(a)
	if hasGold && !l.isUnsupported(a) {
		return nil
	}
	for _, row := range a.Holders {
		if len(rows) < n && (!hasGold || gold[row] != noLabel && gold[row] != a.Label) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (Settings) recordConfirming(l *Ledger, b Batch) {
	l.Confirming = append(l.Confirming, b.Passes...)
	slices.SortStableFunc(l.Confirming, func(a, b Pass) int { return a.Row - b.Row })
	l.countFlips(l.Confirming)
	for _, p := range b.Passes {
		for _, e := range p.Edits {
			if e.Answer.Fault != "" {
				l.Coverage.InsertionsRefused++
			}
		}
	}
}
