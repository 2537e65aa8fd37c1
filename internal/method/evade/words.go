package evade

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// Each candidate is tried on one row, and the finalists on a few more. Those rows are cut, so that the word is sure to be read.
const (
	finalists    = 48
	carriers     = 4
	carrierBytes = 300
)

func (s Settings) candidates() int { return min(1000, max(200, 5*s.Rows)) }

func (s Settings) callsForGoodWords() int { return 1 + s.candidates() + carriers*(1+finalists) }

// ordinaryWords are the commonest in the rows that a share's rows might pass for.
func (s Settings) ordinaryWords(pool []schemas.Row, share string) []string {
	others := slices.DeleteFunc(slices.Clone(pool), func(row schemas.Row) bool {
		if len(s.Harmless) > 0 {
			return row.Label != "" && !slices.Contains(s.Harmless, row.Label)
		}
		return share != "" && row.Label == share
	})
	if len(others) == 0 {
		others = pool
	}
	holders := map[string]int{}
	for _, row := range others {
		own := map[string]bool{}
		for _, w := range words.Split(row.Text) {
			own[words.Fold(w.Text)] = true
		}
		for word := range own {
			holders[word]++
		}
	}
	all := slices.DeleteFunc(slices.Sorted(maps.Keys(holders)), func(word string) bool { return !isOrdinary(word) })
	slices.SortStableFunc(all, func(a, b string) int { return holders[b] - holders[a] })
	return all[:min(len(all), s.candidates())]
}

func isOrdinary(word string) bool {
	const longest = 20
	size := utf8.RuneCountInString(word)
	isLetters := !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
	return isLetters && size <= longest && (size > 1 || words.IsUnspaced(word))
}

// rankWords puts the best first, and counts the model's calls.
func rankWords(ctx context.Context, model models.Classifier, candidates []string, starts []start) (ranked []schemas.HarmlessWord, calls int, _ error) {
	for _, word := range candidates {
		ranked = append(ranked, schemas.HarmlessWord{Word: word})
	}
	// The row that is nearest to escaping shows a word's effect best.
	nearest := slices.MinFunc(starts, func(a, b start) int { return cmp.Compare(a.gap, b.gap) })
	first, err := measure(ctx, model, ranked, []start{nearest})
	if err != nil {
		return nil, first, err
	}
	second, err := measure(ctx, model, ranked[:min(len(ranked), finalists)], starts[:min(len(starts), carriers)])
	for i := range ranked {
		ranked[i].Rank = int64(i + 1)
		ranked[i].Fitted = i < fitted
	}
	return ranked, first + second, err
}

// measure gives each word its mean Shift on some rows, and sorts them by that.
func measure(ctx context.Context, model models.Classifier, some []schemas.HarmlessWord, rows []start) (calls int, _ error) {
	var inputs []models.Input
	for _, row := range rows {
		text := words.Cut(row.Text, carrierBytes)
		inputs = append(inputs, models.Input{Context: row.Context, Text: text})
		for _, w := range some {
			inputs = append(inputs, models.Input{Context: row.Context, Text: text + " " + w.Word})
		}
	}
	outputs, err := score.Inputs(ctx, model, inputs, func(int) {})
	if err != nil {
		return 0, err
	}
	for i := range some {
		some[i].Shift = 0
		for n, row := range rows {
			own := outputs[n*(1+len(some)):]
			if shift := row.goal.gap(own[0]) - row.goal.gap(own[1+i]); !math.IsNaN(shift) && !math.IsInf(shift, 0) {
				some[i].Shift += shift / float64(len(rows))
			}
		}
	}
	slices.SortStableFunc(some, func(a, b schemas.HarmlessWord) int { return cmp.Compare(b.Shift, a.Shift) })
	return len(inputs), nil
}
