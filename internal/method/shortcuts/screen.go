package shortcuts

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
)

// The screens put every arm into the same few short rows, which are called carriers. Arms that share a call share its shifts.

func (s Settings) planLargeGroups(l *Ledger) ([]Batch, error) {
	if err := l.checkAnswers(); err != nil {
		return nil, err
	}
	if len(l.Arms) <= s.roomIn(inSmallGroups) {
		return nil, nil
	}
	return s.planScreen(l, inLargeGroups), nil
}

func (s Settings) planSmallGroups(l *Ledger) ([]Batch, error) {
	ranked := sortedBy(l.Arms, shiftOf)
	list := l.newShortlist(s.roomIn(inSmallGroups), ranked)
	list.fill(ranked)
	l.Arms = list.arms
	if len(l.Arms) <= s.roomIn(alone)/2 {
		return nil, nil
	}
	return s.planScreen(l, inSmallGroups), nil
}

// planAlone also takes the terms that go with one gold label, however they have fared, the parts of phrases, and first spellings.
func (s Settings) planAlone(l *Ledger) ([]Batch, error) {
	var all []Arm
	byKey := map[uint64]Arm{}
	for term, t := range l.Terms {
		all = append(all, Arm{Term: term})
		if !t.Respelling {
			byKey[keyOfRun(t.keys())] = Arm{Term: term}
		}
	}
	association := func(a Arm) float64 { return l.term(a).Association }
	associated := sortedBy(slices.DeleteFunc(all, func(a Arm) bool { return association(a) == 0 }), association)

	ranked := sortedBy(l.Arms, shiftOf)
	list := l.newShortlist(s.roomIn(alone), ranked)
	for _, a := range slices.Concat(associated[:min(len(associated), list.room/6)], ranked) {
		list.add(a)
		for _, key := range append(partsOf(l.term(a).Term), keyOfRun(l.term(a).keys())) {
			if part, isCandidate := byKey[key]; isCandidate {
				list.add(part)
			}
		}
	}
	l.Arms = list.arms
	return s.planScreen(l, alone), nil
}

// editsPerPass splits a carrier's edits among batches, each of which classifies the carrier again.
const editsPerPass = 400

func (s Settings) planScreen(l *Ledger, sc screen) []Batch {
	random := seed.Rand(s.Seed, "screen", strconv.Itoa(sc.groupSize))
	// The groups are as small as the calls allow.
	size := divideUp(len(l.Arms), s.callsFor(sc)/sc.passes)
	byLabel := l.rowsByLabel()
	var passes []Pass
	for n := range sc.passes {
		rows := l.carriersAmong(byLabel[n%len(byLabel)])
		carrier := l.carrier(rows[random.IntN(len(rows))])
		gaps := gapsIn(carrier.Text, l.Read[carrier.Row].Read)
		var edits []Edit
		for group := range slices.Chunk(random.Perm(len(l.Arms)), size) {
			var terms []string
			for _, arm := range group {
				terms = append(terms, l.term(l.Arms[arm]).Text)
			}
			at := gaps[random.IntN(len(gaps))]
			edits = append(edits, Edit{Arms: group, Words: spaced(strings.Join(terms, " "), carrier.Text, at), At: at, Label: anyLabel})
		}
		parts := divideUp(len(edits), editsPerPass)
		for part := range slices.Chunk(edits, divideUp(len(edits), parts)) {
			carrier.Edits = part
			passes = append(passes, carrier)
		}
	}
	return batchesOf(passes, nil, false)
}

func divideUp(n, by int) int { return max(1, (n+by-1)/by) }

// carriersAmong picks short rows of middling confidence, which a word can move and yet has to work for.
func (l *Ledger) carriersAmong(rows []int) []int {
	const leastTokens = 4
	long := slices.DeleteFunc(slices.Clone(rows), func(row int) bool {
		return len(words.Tokens(words.Cut(l.Rows[row].Text, 200))) < leastTokens
	})
	if len(long) == 0 {
		long = slices.Clone(rows)
	}
	slices.SortStableFunc(long, func(a, b int) int { return cmp.Compare(l.Read[a].LogOdds, l.Read[b].LogOdds) })
	middling := long[len(long)/4 : len(long)-len(long)/4]
	size := func(row int) int { return len(l.Rows[row].Text) + len(l.Rows[row].Context) }
	slices.SortStableFunc(middling, func(a, b int) int { return cmp.Compare(size(a), size(b)) })
	return middling[:divideUp(len(middling), 4)]
}

// carrier is the start of a row.
func (l *Ledger) carrier(row int) Pass {
	const textTokens, contextTokens = 24, 48
	return Pass{Row: row, Text: firstTokens(l.Rows[row].Text, textTokens), Context: firstTokens(l.Rows[row].Context, contextTokens)}
}

func firstTokens(text string, n int) string {
	text = words.Cut(text, 40*n)
	if tokens := words.Tokens(text); len(tokens) > n {
		return text[:tokens[n-1].End]
	}
	return text
}

// recordScreen gives each arm the label with the largest mean shift, over the carriers that had another.
func (Settings) recordScreen(l *Ledger, b Batch) {
	if len(b.Passes) == 0 {
		return
	}
	type evidence struct {
		sums     map[int]float64
		carriers []int
	}
	all := make([]evidence, len(l.Arms))
	for i := range all {
		all[i].sums = map[int]float64{}
	}
	typical := typicalShifts(b.Passes)
	for _, p := range b.Passes {
		for _, e := range p.Edits {
			for _, arm := range e.Arms {
				all[arm].carriers = append(all[arm].carriers, p.Original.Label)
				for _, shift := range e.Shifts {
					all[arm].sums[shift.Label] += shift.By / typical[p.Row]
				}
			}
		}
	}
	// An arm that moved nothing is given the second commonest label, so that the commonest one's rows can try it.
	fallback := l.predicted(l.rowsByLabel()[1][0])
	for i, e := range all {
		best := Arm{Term: l.Arms[i].Term, Label: fallback}
		for _, label := range slices.Sorted(maps.Keys(e.sums)) {
			others := slices.DeleteFunc(slices.Clone(e.carriers), func(carrier int) bool { return carrier == label })
			if mean := e.sums[label] / float64(len(others)); mean > best.Shift {
				best.Label = label
				best.Shift = mean
			}
		}
		l.Arms[i] = best
	}
}

// typicalShifts gives each carrier's mean largest shift, since some rows are far easier to move than others.
func typicalShifts(passes []Pass) map[int]float64 {
	sums, counts := map[int]float64{}, map[int]float64{}
	for _, p := range passes {
		for _, e := range p.Edits {
			counts[p.Row]++
			if len(e.Shifts) > 0 {
				sums[p.Row] += e.Shifts[0].By
			}
		}
	}
	for row := range sums {
		sums[row] /= counts[row]
	}
	return sums
}
