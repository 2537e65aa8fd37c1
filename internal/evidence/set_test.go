package evidence

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/schemas"
)

var (
	pooled   = Declare(Test{Name: "pooled", Shows: Answers.IsMistake, Examples: 2, MostParts: 5})
	detailed = Declare(Test{Name: "detailed", Shows: Any, Examples: 2, OfEachOutcome: true, IsClear: func(t *Trial) bool { return t.Shift > 0.5 }})
)

func anyTrial(r *rand.Rand, row int64) *Trial {
	label := func() string { return fmt.Sprint("label ", r.IntN(3)) }
	parts := 3 + 3*r.IntN(2)
	return &Trial{
		Key:   Key{[]*Test{pooled, detailed}[r.IntN(2)], fmt.Sprint("of ", parts), fmt.Sprint(r.IntN(parts))},
		Case:  schemas.Case{RowIndex: &row, Text: fmt.Sprint("text ", r.IntN(40)), Label: new(label()), Predicted: label(), Confidence: new(float64(r.IntN(4)) / 4)},
		Shift: r.Float64(),
	}
}

func TestASetDoesNotDependOnHowItsTrialsWereDivided(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		whole, merged := NewSet(), NewSet()
		parts := []*Set{NewSet(), NewSet(), NewSet()}
		for _, s := range append(parts, whole, merged) {
			s.Drawn.Most = 7
		}
		var wrong, tried int64
		for row := range int64(400) {
			trial := anyTrial(r, row)
			for _, s := range []*Set{whole, parts[r.IntN(len(parts))]} {
				s.Add(trial)
				s.Drawn.Offer(Ticket{Number: seed.Mix(uint64(row)), Case: trial.Case})
			}
			if trial.Key == (Key{pooled, "of 3", "1"}) {
				tried++
				wrong += map[bool]int64{true: 1}[*trial.Label != trial.Predicted]
			}
		}
		for _, i := range r.Perm(len(parts)) {
			merged.Merge(parts[i].Parcel())
		}
		if diff := cmp.Diff(whole.Rows(), merged.Rows()) + cmp.Diff(whole.Drawn.Tickets(), merged.Drawn.Tickets()); diff != "" {
			t.Fatal(diff)
		}
		if got, want := merged.Of(Key{pooled, "of 3", "1"}).By(ByGoldLabel), Plain(wrong, tried); got != want || len(merged.Drawn.Tickets()) != 7 {
			t.Fatalf("got %+v, want %+v", got, want)
		}
		if len(merged.Parts(pooled, "of 6")) != 0 || len(merged.Parts(detailed, "of 6")) != 6 {
			t.Fatal("a subject with too many parts is kept, or one with no limit is not")
		}
	}
}
