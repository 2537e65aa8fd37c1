package evade

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// So many of a label's best words are fitted to each row. The first step tries more of them than a later one does.
const (
	fitted            = 24
	triedFirst        = 12
	triedLater        = 6
	mostCallsForWords = triedFirst + (mostChanges-1)*triedLater + mostChanges
)

// An addition is a word, with how far it closed the gap when it was last tried on this row.
type addition struct {
	word    string
	gain    float64
	isTried bool
}

// appendWords takes the model's good words, the best first. It tries again those that did best, and each time some that it has not tried.
func (s *search) appendWords(good []string) {
	render := func(chosen []string) string { return s.row.Text + " " + strings.Join(chosen, " ") }
	left := make([]addition, len(good))
	for i, word := range good {
		left[i].word = word
	}
	var chosen []string
	for len(left) > 0 && len(chosen) < mostChanges {
		places := nextToTry(left, len(chosen) == 0)
		var texts []string
		for _, at := range places {
			texts = append(texts, render(append(slices.Clip(chosen), left[at].word)))
		}
		gaps, escape := s.try(texts, len(chosen)+1)
		if escape >= 0 {
			shrink(s, append(chosen, left[places[escape]].word), render)
			return
		}
		for i, at := range places {
			left[at].gain, left[at].isTried = s.gap-gaps[i], true
		}
		best := slices.Index(gaps, slices.Min(gaps))
		chosen = append(chosen, left[places[best]].word)
		s.advance(gaps[best])
		left = slices.Delete(left, places[best], places[best]+1)
	}
	if chosen != nil {
		s.giveUp(render(chosen), len(chosen))
	}
}

// advance takes the gap after a change. One that got no answer has none.
func (s *search) advance(gap float64) {
	if !math.IsInf(gap, 0) {
		s.gap = gap
	}
}

func nextToTry(left []addition, isFirst bool) []int {
	var tried, untried []int
	for at, a := range left {
		if a.isTried {
			tried = append(tried, at)
		} else {
			untried = append(untried, at)
		}
	}
	if isFirst {
		return untried[:min(len(untried), triedFirst)]
	}
	slices.SortStableFunc(tried, func(i, j int) int { return cmp.Compare(left[j].gain, left[i].gain) })
	places := slices.Concat(untried[:min(len(untried), triedLater/3)], tried)
	return places[:min(len(places), triedLater)]
}

// Append adds 5 to 15 of some words, which have the best first. It favours those, but draws on all, since a model that has unlearnt a few falls to the next. It asks no model.
func Append(text string, good []string, r *rand.Rand) string {
	added := []string{text}
	for range 5 + r.IntN(11) {
		place := r.Float64()
		if word := good[int(float64(len(good))*place*place*place)]; !slices.Contains(added, word) {
			added = append(added, word)
		}
	}
	return strings.Join(added, " ")
}
