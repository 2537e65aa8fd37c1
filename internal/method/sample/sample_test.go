package sample

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/schemas"
)

// drawn gives the indexes of the rows in the sample.
func drawn(d Design, rows []schemas.Row) (indexes []int) {
	var counts []Count
	places := map[Place]int{}
	passed := map[Group]int64{}
	for i, row := range rows {
		g := d.GroupOf("", row)
		counts = append(counts, Count{g, 1})
		places[Place{g, passed[g]}] = i
		passed[g]++
	}
	for _, t := range d.Choose(d.Issue(counts)) {
		indexes = append(indexes, places[t.Place])
	}
	return indexes
}

// Every row is predicted "right", so its gold label says whether that is so.
func TestTheIntervalCoversTheTruth(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for name, rowAt := range map[string]func(i int) (text int, right bool){
		"20 texts in turn":           func(i int) (int, bool) { return i % 20, i%20 < 10 },
		"20 texts, one of them most": func(int) (int, bool) { n := min(19, int(r.ExpFloat64()*2)); return n, n%2 == 0 },
		"20 texts with noisy labels": func(i int) (int, bool) { return i % 20, r.IntN(20) < i%20 },
		"one text, labels in turn":   func(i int) (int, bool) { return 0, i%2 == 0 },
		"every text three times":     func(i int) (int, bool) { return i / 3, i/3%4 > 0 },
		"no text twice":              func(i int) (int, bool) { return i, i%4 > 0 },
	} {
		const seeds = 200
		rows := make([]schemas.Row, 2000)
		for i := range rows {
			text, right := rowAt(i)
			rows[i] = schemas.Row{Text: fmt.Sprint("text ", text), Label: "wrong"}
			if right {
				rows[i].Label = "right"
			}
		}
		truth, covered := *accuracy(rows).Value, 0
		for seed := range uint64(seeds) {
			var sample []schemas.Row
			for _, i := range drawn(Design{Size: 100, Seed: seed}, rows) {
				sample = append(sample, rows[i])
			}
			if m := accuracy(sample); *m.Low <= truth && truth <= *m.High && m.N == 100 {
				covered++
			}
		}
		// A true 95% falls below this once in 900.
		if t.Logf("%s: %d of %d", name, covered, seeds); covered < 180 {
			t.Fail()
		}
	}
}

func accuracy(rows []schemas.Row) schemas.Metric {
	tally := metrics.Tally{}
	for _, row := range rows {
		metrics.Group{See: tally.Record}.AddIf("accuracy", row.Label == "right")
	}
	return tally.Estimate("accuracy", "", metrics.Rate)[0]
}

func TestOneNightsSampleOverlapsTheNext(t *testing.T) {
	for _, texts := range []int{20, 1 << 30} {
		var rows []schemas.Row
		for i := range 2200 {
			rows = append(rows, schemas.Row{Text: fmt.Sprint("text ", i%texts)})
		}
		d := Design{Size: 100}
		before := drawn(d, rows[:2000])
		for _, i := range drawn(d, rows) {
			if i < 2000 && !slices.Contains(before, i) {
				t.Errorf("of %d texts, the old row %d is new to the sample", texts, i)
			}
		}
	}
}
