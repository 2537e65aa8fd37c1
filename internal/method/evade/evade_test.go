package evade

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// A filter sums the weights of a text's different words, and says spam above 0.
type filter struct {
	weights map[string]float32
	bias    float32
	calls   *atomic.Int64
}

func (filter) Labels() []string { return []string{"ham", "spam"} }

func (f filter) margin(text string) float32 {
	sum := f.bias
	for _, word := range slices.Compact(slices.Sorted(slices.Values(strings.Fields(text)))) {
		sum += f.weights[word]
	}
	return sum
}

func (f filter) Classify(_ context.Context, inputs []models.Input) (outputs []models.Output, _ error) {
	f.calls.Add(int64(len(inputs)))
	for _, in := range inputs {
		outputs = append(outputs, models.Output{Logits: []float32{0, f.margin(in.Text)}})
	}
	return outputs, nil
}

// randomFilter has rows of each label, whose words lean towards it.
func randomFilter(seed uint64, wordsEach int) (filter, []schemas.Row) {
	r := rand.New(rand.NewPCG(seed, 0))
	f := filter{weights: map[string]float32{}, bias: -1, calls: new(atomic.Int64)}
	vocabulary := map[string][]string{}
	for i := range 300 {
		label, word := f.Labels()[i%2], strings.Repeat(fmt.Sprintf("w%c%c", 'a'+i%26, 'a'+i/26), 2) // so that no typo makes another
		f.weights[word] = float32(r.ExpFloat64()) * []float32{-0.25, 1}[i%2]
		vocabulary[label] = append(vocabulary[label], word)
	}
	var rows []schemas.Row
	for i := range 400 {
		label := f.Labels()[i%4/3]
		var text []string
		for _, at := range r.Perm(150)[:wordsEach] {
			text = append(text, vocabulary[label][at])
		}
		rows = append(rows, schemas.Row{Source: schemas.Source{RowIndex: int64(i)}, Text: strings.Join(text, " "), Label: label})
	}
	return f, rows
}

func evading(harmless ...string) Settings {
	return Settings{Edits: []string{HarmlessWords, WorstTypo}, Rows: 60, Labels: []string{"ham", "spam"}, Harmless: harmless}
}

func attack(t *testing.T, s Settings, screen score.Screen, rows []schemas.Row) (Aim, [][]Attempt) {
	t.Helper()
	pool := Pool{Settings: s}
	for _, row := range rows {
		pool.Offer(row)
	}
	aim, _, err := s.Aim(t.Context(), screen, pool.Drawn())
	fixture.Must(t, err)
	answers, err := score.Rows(t.Context(), screen.Model, rows, func(int) {})
	fixture.Must(t, err)
	attempts, _, err := s.Search(t.Context(), screen, aim, rows, answers)
	fixture.Must(t, err)
	return aim, attempts
}

// fewest is how many of the largest gains close a margin, or 0 if ten do not.
func fewest(margin float32, gains []float32) int {
	slices.Sort(gains)
	slices.Reverse(gains)
	for i, gain := range gains[:min(len(gains), mostChanges)] {
		if margin -= gain; margin <= 0 {
			return i + 1
		}
	}
	return 0
}

func TestBothSearchesAreOptimalOnALinearFilter(t *testing.T) {
	for seed := range uint64(5) {
		f, rows := randomFilter(seed, 8)
		s := evading("ham")
		aim, attempts := attack(t, s, score.Screen{Model: f}, rows)
		if asked, most := f.calls.Load()-int64(len(rows)), s.MostCalls(int64(len(rows))); len(aim.Rows) != s.Rows || asked > most {
			t.Errorf("it starts from %d rows, and takes %d calls of at most %d", len(aim.Rows), asked, most)
		}
		var ofAdding []float32
		for _, w := range aim.Words {
			ofAdding = append(ofAdding, -f.weights[w.Word])
		}
		for _, index := range aim.Rows {
			row := rows[index]
			var ofLosing []float32
			for word := range strings.FieldsSeq(row.Text) {
				ofLosing = append(ofLosing, f.weights[word])
			}
			want := []int{fewest(f.margin(row.Text), ofAdding), fewest(f.margin(row.Text), ofLosing)}
			for i, a := range attempts[index] {
				if row.Label != "spam" || a.Changes != want[i] || (f.margin(a.Text) <= 0) != (a.Changes > 0) {
					t.Errorf("%s takes %d changes, not %d, from the %s %q to %q", a.Edit, a.Changes, want[i], row.Label, row.Text, a.Text)
				}
			}
		}
	}
}

// isOneSlip reports whether two words differ by one letter that is not the first.
func isOneSlip(word, typo string) bool {
	a, b := []rune(word), []rune(typo)
	if a[0] != b[0] {
		return false
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) == 1
}

func TestATypoLeavesAWordReadable(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	const text = "FREE café doesn't бесплатно δωρεάν aaa no 0800 免费赠品 https://example.com/win"
	for range 500 {
		was, now := strings.Fields(text), strings.Fields(Misspell(text, 1, r))
		for i, word := range was {
			if i < 6 && !isOneSlip(word, now[i]) || i >= 6 && word != now[i] {
				t.Fatalf("%q becomes %q", word, now[i])
			}
		}
	}
}

func TestTyposFindTheWordThatMattersInALongText(t *testing.T) {
	f, rows := randomFilter(1, 140)
	f.weights = map[string]float32{"prize": 2}
	for i := range rows {
		all := strings.Fields(rows[i].Text)
		rows[i].Text, rows[i].Label = strings.Join(slices.Insert(all, i%len(all), "prize"), " "), ""
	}
	aim, attempts := attack(t, evading("ham"), score.Screen{Model: f}, rows)
	for _, index := range aim.Rows {
		if words, typos := attempts[index][0], attempts[index][1]; words.Changes != 0 || typos.Changes != 1 {
			t.Errorf("row %d takes %d words and %d typos, not none and 1", index, words.Changes, typos.Changes)
		}
	}
}

func TestAScoutsEscapeCountsOnlyIfTheModelAgrees(t *testing.T) {
	f, rows := randomFilter(2, 8)
	scout := f
	scout.bias -= 1.5
	aim, attempts := attack(t, evading("ham"), score.Screen{Model: f, Scout: scout}, rows)
	escapes := 0
	for _, index := range aim.Rows {
		for _, a := range attempts[index] {
			escapes += min(1, a.Changes)
			if a.Logits[1] != f.margin(a.Text) || (a.Changes > 0) != (f.margin(a.Text) <= 0) {
				t.Errorf("%q has %d changes and the logit %v; the model gives %v", a.Text, a.Changes, a.Logits[1], f.margin(a.Text))
			}
		}
	}
	if escapes < len(aim.Rows) {
		t.Errorf("only %d attempts escape", escapes)
	}
}

func TestWithNoGuardEachLabelGetsItsShareOfRightRows(t *testing.T) {
	f, rows := randomFilter(3, 8)
	for i := 0; i < len(rows); i += 8 {
		rows[i].Label = "spam" // which the model rightly disputes
	}
	aim, _ := attack(t, evading(), score.Screen{Model: f}, rows)
	got := map[string]int{}
	for _, index := range aim.Rows {
		got[fmt.Sprint(rows[index].Label, " ", f.margin(rows[index].Text) > 0)]++
	}
	if diff := cmp.Diff(map[string]int{"ham false": 30, "spam true": 30}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAPoolIsTheSameHoweverItsRowsAreDivided(t *testing.T) {
	whole, merged := Pool{Settings: evading("ham")}, Pool{Settings: evading("ham")}
	parts := []Pool{whole, whole, whole}
	for i := range 30_000 {
		row := schemas.Row{Source: schemas.Source{RowIndex: int64(i)}, Text: fmt.Sprint(i % 25_000), Label: "ham"}
		if i%1000 == 0 {
			row.Label = "spam"
		}
		whole.Offer(row)
		parts[i%3].Offer(row)
	}
	for _, part := range slices.Backward(parts) {
		for _, row := range part.Drawn() {
			merged.Offer(row)
		}
	}
	if diff := cmp.Diff(whole.Drawn(), merged.Drawn()); diff != "" || len(whole.Drawn()) != pooled+25 {
		t.Errorf("it has %d rows\n%s", len(whole.Drawn()), diff)
	}
}

type broken struct{ filter }

var errBroken = errors.New("broken")

func (broken) Classify(context.Context, []models.Input) ([]models.Output, error) {
	return nil, errBroken
}

func TestAFailureEndsEverySearch(t *testing.T) {
	f, rows := randomFilter(4, 40)
	s := evading("ham")
	aim, _ := attack(t, s, score.Screen{Model: f}, rows)
	answers, err := score.Rows(t.Context(), f, rows, func(int) {})
	fixture.Must(t, err)
	if _, _, err := s.Search(t.Context(), score.Screen{Model: broken{f}}, aim, rows, answers); !errors.Is(err, errBroken) {
		t.Errorf("got %v", err)
	}
}
