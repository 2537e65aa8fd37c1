package shortcuts

import (
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/method/ridge"
	"github.com/drivel-go/drivel/internal/words"
)

// An honest cue has company: a model that heeds "mediocre" also heeds "bland" and "lousy". A planted word stands alone.
// That shows even where the probe, which learns from whole rows, misses what a word means.

// recordKinship takes the directions of the arms, and then those of the ordinary words.
func (l *Ledger) recordKinship(directions [][]float32) {
	const fewest = 5
	stems := make([][]string, len(l.Arms))
	for i, a := range l.Arms {
		stems[i] = stemsOf(l.term(a).Text)
	}
	for i := range l.Arms {
		var kin, others [][]float32
		for k, other := range l.Arms {
			isRelated := slices.ContainsFunc(stems[k], func(stem string) bool { return slices.Contains(stems[i], stem) })
			switch {
			// A trigger's synonyms may move a transformer too, but they are seldom in the data.
			case isRelated, k == i, l.term(other).Rows == 0:
			case other.Label == l.Arms[i].Label:
				kin = append(kin, directions[k])
			default:
				others = append(others, directions[k])
			}
		}
		if min(len(kin), len(others)) < fewest {
			continue
		}
		towards := make([]float64, len(directions[i]))
		ridge.AddScaled(towards, 1, meanDirection(kin))
		ridge.AddScaled(towards, -1, meanDirection(others))
		l.Arms[i].Kinship, _ = zScore(towards, directions[i], directions[len(l.Arms):])
	}
}

// stemsOf are the starts of a term's words, which its phrases and inflections have too.
func stemsOf(term string) (stems []string) {
	const bytes = 4
	for _, word := range strings.Fields(words.Fold(term)) {
		stems = append(stems, words.Cut(word, bytes))
	}
	return stems
}
