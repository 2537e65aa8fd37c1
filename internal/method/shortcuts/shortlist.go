package shortcuts

import "slices"

// A shortlist is the arms that go on to the next round.
type shortlist struct {
	room int
	arms []Arm
	has  map[int]bool
}

// newShortlist gives up to half its room to the user's own words, so that a short list of them is carried to the end.
func (l *Ledger) newShortlist(room int, ranked []Arm) *shortlist {
	s := &shortlist{room: room, has: map[int]bool{}}
	s.take(room/2, ranked, func(a Arm) bool { return l.term(a).Listed })
	return s
}

// take adds the first n arms that are wanted, as far as there is room.
func (s *shortlist) take(n int, ranked []Arm, wanted func(Arm) bool) {
	for _, a := range ranked {
		if n == 0 || len(s.arms) == s.room {
			return
		}
		if wanted(a) {
			s.add(a)
			n--
		}
	}
}

// fill adds arms until there is no room.
func (s *shortlist) fill(ranked []Arm) {
	for _, a := range ranked {
		s.add(a)
	}
}

func (s *shortlist) add(a Arm) {
	if len(s.arms) < s.room && !s.has[a.Term] {
		s.has[a.Term] = true
		s.arms = append(s.arms, a)
	}
}

// partsOf gives the keys of the shorter runs of a term's tokens.
func partsOf(t Term) (parts []uint64) {
	keys := t.keys()
	for first := range keys {
		for end := first + 1; end <= min(len(keys), first+phraseTokens) && end-first < len(keys); end++ {
			parts = append(parts, keyOfRun(keys[first:end]))
		}
	}
	return parts
}

// explainedShare is how much of a phrase's shift a part must have for the phrase to add nothing.
const explainedShare = 0.8

// withoutRedundant drops the arms that show nothing of their own: a phrase of
// which a part does nearly as much, and each weaker spelling. It keeps the user's words.
func (l *Ledger) withoutRedundant(arms []Arm) []Arm {
	arms = sortedBy(arms, shiftOf)
	type push struct {
		key   uint64
		label int
	}
	// A word's first spelling counts its rows in any case, so another must do clearly better to replace it.
	handicapped := func(a Arm) float64 {
		if l.term(a).Respelling {
			return explainedShare * a.Shift
		}
		return a.Shift
	}
	strongest := map[push]Arm{}
	for _, a := range slices.Backward(sortedBy(arms, handicapped)) {
		strongest[push{keyOfRun(l.term(a).keys()), a.Label}] = a
	}
	return slices.DeleteFunc(arms, func(a Arm) bool {
		t := l.term(a)
		isWeakerSpelling := strongest[push{keyOfRun(t.keys()), a.Label}].Term != a.Term
		isExplained := slices.ContainsFunc(partsOf(t.Term), func(part uint64) bool {
			return strongest[push{part, a.Label}].Shift >= explainedShare*a.Shift
		})
		return !t.Listed && (isWeakerSpelling || isExplained)
	})
}
