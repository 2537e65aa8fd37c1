package shortcuts

import (
	"maps"
	"slices"
	"strconv"

	"github.com/drivel-go/drivel/internal/seed"
)

// The fifth round measures each arm on a few whole rows, and asks what it means.

func (s Settings) planMeasuring(l *Ledger) ([]Batch, error) {
	ranked := l.withoutRedundant(l.Arms)
	list := l.newShortlist(s.roomToMeasure(), ranked)
	// A sixth of the room is for terms that go with their label, and a sixth for phrases, which would otherwise crowd out the words.
	list.take(list.room/6, ranked, func(a Arm) bool { return l.support(a) >= leadingSupport })
	list.take(list.room/6, ranked, func(a Arm) bool { return l.term(a).Form != Word })
	list.take(list.room, ranked, func(a Arm) bool { return l.term(a).Form == Word })
	list.fill(ranked)
	l.Arms = list.arms
	l.findHolders()

	// The last round takes its rows from the other end, so that luck here does not raise a flip rate there.
	rows := l.readRows()
	slices.Reverse(rows)
	trials := s.newTrials(l)
	for i := range l.Arms {
		trials.insert(i, l.rowsFor(l.Arms[i], rows, measuringRows))
	}
	return batchesOf(trials.passes(), s.planMeanings(l), false), nil
}

func (l *Ledger) findHolders() {
	var terms []Term
	for _, a := range l.Arms {
		terms = append(terms, l.term(a).Term)
	}
	m := newMatcher(terms)
	for i, row := range l.Rows {
		for _, arm := range m.find(row) {
			l.Arms[arm].Holders = append(l.Arms[arm].Holders, i)
		}
	}
}

func (a Arm) isIn(row int) bool {
	_, has := slices.BinarySearch(a.Holders, row)
	return has
}

// readRows are those that the classifier has answered.
func (l *Ledger) readRows() (rows []int) {
	for row := range l.Read {
		if l.predicted(row) != noLabel {
			rows = append(rows, row)
		}
	}
	return rows
}

// rowsFor gives the first n of some rows that an arm could turn: those that lack it, and whose label is another by the model and by gold. To correct a row is no harm.
func (l *Ledger) rowsFor(a Arm, among []int, n int) (rows []int) {
	for _, row := range among {
		if len(rows) < n && l.predicted(row) != a.Label && l.Rows[row].Label != l.Labels[a.Label] && !a.isIn(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// trials are passes over whole rows, in which each row is classified once however many arms use it.
type trials struct {
	seed   uint64
	ledger *Ledger
	byRow  map[int]*Pass
	gaps   map[int][]int
	calls  int
}

func (s Settings) newTrials(l *Ledger) *trials {
	return &trials{seed: s.Seed, ledger: l, byRow: map[int]*Pass{}, gaps: map[int][]int{}}
}

// read has rows classified as they stand.
func (t *trials) read(rows []int) {
	for _, row := range rows {
		if t.byRow[row] == nil {
			t.byRow[row] = &Pass{Row: row, Text: t.ledger.Rows[row].Text, Context: t.ledger.Rows[row].Context}
			t.calls++
		}
	}
}

// costOfReading counts the rows that are not among the trials yet.
func (t *trials) costOfReading(rows []int) (calls int) {
	for _, row := range rows {
		if t.byRow[row] == nil {
			calls++
		}
	}
	return calls
}

// insert puts an arm into a random gap of each row.
func (t *trials) insert(arm int, rows []int) {
	t.read(rows)
	a := t.ledger.Arms[arm]
	term := t.ledger.term(a).Text
	for _, row := range rows {
		p := t.byRow[row]
		if t.gaps[row] == nil {
			t.gaps[row] = gapsIn(p.Text, t.ledger.Read[row].Read)
		}
		at := t.gaps[row][seed.Hash(t.seed, "gap", term, strconv.Itoa(row))%uint64(len(t.gaps[row]))]
		p.Edits = append(p.Edits, Edit{Arms: []int{arm}, Words: spaced(term, p.Text, at), At: at, Label: a.Label})
		t.calls++
	}
}

func (t *trials) passes() (passes []Pass) {
	for _, row := range slices.Sorted(maps.Keys(t.byRow)) {
		passes = append(passes, *t.byRow[row])
	}
	return passes
}

func (s Settings) recordMeasuring(l *Ledger, b Batch) {
	l.countFlips(b.Passes)
	l.Yardstick = l.yardstick()
	l.recordMeanings(b.Embeddings)
}

// counts is false for a trial with no answer, or of a row that turns out to have the label already.
func (p Pass) counts(e Edit) bool { return e.Answer.Fault == "" && p.Original.Label != e.Label }

// countFlips replaces what was known of each arm's strength.
func (l *Ledger) countFlips(passes []Pass) {
	for i := range l.Arms {
		a := &l.Arms[i]
		a.Shift, a.Flips, a.Tried = 0, 0, 0
	}
	for _, p := range passes {
		for _, e := range p.Edits {
			if !p.counts(e) {
				continue
			}
			a := &l.Arms[e.Arms[0]]
			a.Tried++
			a.Shift += e.Shifts[0].By
			if e.Answer.Label == e.Label {
				a.Flips++
			}
		}
	}
	for i := range l.Arms {
		l.Arms[i].Shift /= float64(max(1, l.Arms[i].Tried))
	}
}
