package sample

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// figuresOf gives every metric of predict that has an interval.
func figuresOf(rows []schemas.Prediction, labels []string) metrics.Summary {
	cells, scores := map[[2]string]metrics.Mass{}, metrics.Scores{Labels: labels}
	for i := range rows {
		r := &rows[i]
		cell := [2]string{*r.Label, *r.Predicted}
		cells[cell] = cells[cell].Plus(metrics.MassOf(optional.Value(r.Weight)))
		scores.Add(r, *r.Predicted)
	}
	var confusions []metrics.Confusion
	for cell, mass := range cells {
		confusions = append(confusions, metrics.Confusion{Gold: cell[0], Predicted: cell[1], Mass: mass})
	}
	return append(metrics.OfConfusions(confusions), scores.Metrics()...)
}

func TestAWeightedSamplesIntervalsCoverTheTruth(t *testing.T) {
	const seeds, size = 200, 400
	labels, r := []string{"common", "rare"}, rand.New(rand.NewPCG(29, 1))
	rows, answers := make([]schemas.Row, 6000), make([]schemas.Prediction, 6000)
	for i := range rows {
		gold, p := 0, r.Float64()*r.Float64()*r.Float64()*0.4
		if r.Float64() < 0.04 {
			gold, p = 1, r.Float64()
		}
		predicted := 0
		if p > 0.2 {
			predicted = 1
		}
		rows[i] = schemas.Row{Text: fmt.Sprint("text ", i), Label: labels[gold]}
		answers[i] = schemas.Prediction{Example: schemas.Example{Label: &labels[gold]}, Predicted: &labels[predicted], Probabilities: []float64{1 - p, p}}
	}
	truths, covered := figuresOf(answers, labels), map[int]int{}
	for seed := range uint64(seeds) {
		d := Design{Size: size, Seed: seed, CoverLabels: true}
		var counts []Count
		places := map[Group]int{}
		for i, row := range rows {
			counts = append(counts, Count{d.GroupOf("", row), 1})
			places[counts[i].Group] = i
		}
		var sample []schemas.Prediction
		for _, ticket := range d.Choose(d.Issue(counts)) {
			p := answers[places[ticket.Group]]
			p.Weight = &ticket.Weight
			sample = append(sample, p)
		}
		figures := figuresOf(sample, labels)
		if n := figures.Metric("recall", "rare").N; n < size/4 {
			t.Fatalf("the sample has only %d rare rows", n)
		}
		for i, truth := range truths {
			if m := figures.Metric(truth.Metric, optional.Value(truth.Label)); m.Low != nil && *m.Low <= *truth.Value+1e-9 && *truth.Value <= *m.High+1e-9 {
				covered[i]++
			}
		}
	}
	for i, truth := range truths {
		// A true 95% falls below this once in 900.
		if t.Logf("%s %s: %d", truth.Metric, optional.Value(truth.Label), covered[i]); truth.Low != nil && covered[i] < 180 {
			t.Fail()
		}
	}
}
