package shortcuts

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/schemas"
)

func TestALotteryHasTheSameWinnersHoweverItsTicketsAreDivided(t *testing.T) {
	fixture.Property(t, func(rt *rapid.T) {
		const size = 5
		whole, merged, parts := newLottery(size), newLottery(size), []*lottery{newLottery(size), newLottery(size), newLottery(size)}
		var tickets []Ticket
		for _, key := range rapid.SliceOf(rapid.Uint64Range(0, 30)).Draw(rt, "keys") {
			tickets = append(tickets, Ticket{key, rapid.Uint64Range(0, 50).Draw(rt, "number"), fmt.Sprint(key)})
			whole.enter(tickets[len(tickets)-1])
		}
		for _, ticket := range slices.Backward(tickets) {
			rapid.SampledFrom(parts).Draw(rt, "part").enter(ticket)
		}
		for _, part := range parts {
			for _, ticket := range part.winners() {
				merged.enter(ticket)
			}
		}
		if difference := cmp.Diff(whole.winners(), merged.winners()); difference != "" {
			rt.Fatal(difference)
		}
	})
}

func TestATermInEnoughRowsWinsAsOftenAsIsStated(t *testing.T) {
	const size, trials = 50, 400
	lost := 0
	for trial := range uint64(trials) {
		l, random := newLottery(size), seed.Rand(trial)
		for key := range uint64(2000) {
			l.enter(Ticket{Key: key + 1, Number: random.Uint64()})
		}
		for range rowsToWin(l.winners(), size) {
			l.enter(Ticket{Key: 0, Number: random.Uint64()})
		}
		if !slices.ContainsFunc(l.winners(), func(t Ticket) bool { return t.Key == 0 }) {
			lost++
		}
		if len(l.best) > 2*size {
			t.Fatalf("it holds %d terms", len(l.best))
		}
	}
	// At 1% a trial, over 15 losses have a chance of 5 in a million.
	if lost > 15 {
		t.Errorf("it lost %d of %d times", lost, trials)
	}
}

func TestTheSampleIsBoundedAndTheSameInAnyOrder(t *testing.T) {
	for name, c := range map[string]struct{ rows, bytes, want int }{
		"many rows": {3 * sampleRows, 1, sampleRows},
		"long rows": {2500, 2 * longestText, sampleBytes / longestText},
	} {
		text := strings.Repeat("x", c.bytes)
		sample := func(order []int) (indexes []int64) {
			var s sampler
			for _, i := range order {
				// Each text comes twice.
				s.add(SampledRow{schemas.Row{Source: schemas.Source{RowIndex: int64(i)}, Text: text}, scramble(uint64(i / 2))})
			}
			for _, row := range s.kept() {
				indexes = append(indexes, row.RowIndex)
			}
			return indexes
		}
		random := rand.New(rand.NewPCG(1, 1))
		a, b := sample(random.Perm(c.rows)), sample(random.Perm(c.rows))
		if len(a) != c.want || !slices.Equal(a, b) || slices.ContainsFunc(a, func(i int64) bool { return i%2 == 1 }) {
			t.Errorf("%s: the samples have %d and %d rows, and start %v and %v", name, len(a), len(b), a[:3], b[:3])
		}
	}
}

func TestRowsAreCountedWhateverTheirCaseAndSpacing(t *testing.T) {
	terms := []Term{{Text: "Café", Form: Word}, {Text: "not bad!", Form: Phrase}, {Text: "not café", Form: Pair}, {Text: "bad", Form: Word}}
	counter := NewCounter(Nominees{Labels: []string{"a", "b"}, Terms: terms})
	counts := counter.NewCounts()
	for i, row := range []schemas.Row{
		{Text: "CAFE\u0301, café: NOT  bad !", Label: "b"},
		{Text: "badly", Context: "a café", Label: "a"},
		{Text: "bad!", Context: "not"},
		{Text: "bad", Fault: "unreadable"},
	} {
		row.RowIndex = int64(i)
		counter.Add(counts, row)
	}
	want := []Count{
		{2, []LabelCount{{0, 1}, {1, 1}}, []int64{0, 1}},
		{1, []LabelCount{{1, 1}}, []int64{0}},
		{1, []LabelCount{{1, 1}}, []int64{0}},
		{2, []LabelCount{{1, 1}}, []int64{0, 2}},
		{3, []LabelCount{{0, 1}, {1, 1}}, []int64{0, 1, 2}},
	}
	if difference := cmp.Diff(want, counts); difference != "" {
		t.Error(difference)
	}
}

func TestCoverageSaysWhichWordsASmallBudgetLeavesOut(t *testing.T) {
	rows := edited(backdoored(1500, ""), func(i int, row *schemas.Row) { row.Text += fmt.Sprint(" w", i, " v", i/2, " u", i/3) })
	c := search{Settings: Settings{Budget: LeastBudget}, rows: rows, model: triggeredBy(), vocabulary: []string{"unseen"}}.candidates()
	tried := map[string]bool{}
	for _, term := range c.Terms {
		tried[term.Text] = true
	}
	if got := c.Coverage; got.WordRows != 3 || got.Tried >= got.Candidates || got.Vocabulary != 1 || got.VocabularyTried != 0 {
		t.Errorf("got %+v", got)
	}
	for i := range 500 {
		if !tried[fmt.Sprint("u", i)] {
			t.Fatalf("u%d is in three rows, and is not tried", i)
		}
	}
}
