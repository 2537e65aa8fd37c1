package metrics

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// drawMoves has a rare label, and two models that share most of their mistakes. The later one makes more, and sometimes abstains.
func drawMoves(r *rand.Rand, rows int) (moves []Move) {
	names := []string{"usual", "usual", "usual", "usual", "usual", "other", "other", "other", "other", "rare", schemas.Abstained}
	for range rows {
		gold := names[r.IntN(10)]
		m := Move{gold, [2]string{gold, gold}, Plain(1)}
		if r.Float64() < 0.2 {
			m.Got[Earlier] = names[r.IntN(10)]
		}
		if m.Got[Later] = m.Got[Earlier]; r.Float64() < 0.15 {
			m.Got[Later] = names[r.IntN(11)]
		}
		moves = append(moves, m)
	}
	return moves
}

func summaryFigure(moves []Move, run int, metric, label string) float64 {
	var confusions []Confusion
	for _, m := range moves {
		confusions = append(confusions, Confusion{m.Gold, m.Got[run], m.Mass})
	}
	for _, m := range OfConfusions(confusions) {
		if m.Metric == metric && optional.Value(m.Label) == label {
			return *m.Value
		}
	}
	return math.NaN()
}

func TestAChangeInF1IsTheSummariesAndCoversTheTruth(t *testing.T) {
	const trials, rows = 300, 400
	for metric, label := range map[string]string{"f1": "rare", "macro_f1": ""} {
		r, covered := rand.New(rand.NewPCG(1, 2)), 0
		change := func(moves []Move) float64 {
			return summaryFigure(moves, Later, metric, label) - summaryFigure(moves, Earlier, metric, label)
		}
		truth := change(drawMoves(r, 200_000))
		for range trials {
			moves := drawMoves(r, rows)
			d := PairedBy(moves, metric, label).Difference(0.95)
			if gap := math.Abs(d.Change-change(moves)) + math.Abs(d.Value-summaryFigure(moves, Later, metric, label)); !(gap < 1e-9) {
				t.Fatalf("%s is %+v, but the summaries differ by %v", metric, d, change(moves))
			}
			if d.Low <= truth && truth <= d.High {
				covered++
			}
		}
		if share := float64(covered) / trials; share < 0.9 || share > 0.99 {
			t.Errorf("the 95%% intervals of %s cover the truth %.0f%% of the time", metric, 100*share)
		}
	}
}
