package search

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

func weighing(weights map[string]float32) *fake {
	return &fake{weigh: func(_ int, word string) float32 { return weights[word] }}
}

func reduce(t rapid.TB, f *fake, text string, beam, limit int) (string, *Oracle) {
	o := f.oracle(text, limit)
	o.Turn(Removal(text, words.Split(text)))
	best, err := o.Search(context.Background(), Reduction{beam}.Search, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return o.Render(best.Candidate), o
}

func TestReductionKeepsTheShortestThenTheSurest(t *testing.T) {
	f := weighing(map[string]float32{"good": 1, "great": 2, "dull": -1})
	for text, want := range map[string]string{
		"a good, dull and great film.": ", great .",
		"well-made great  film":        "- great  ",
		"great":                        "great",
	} {
		if got, _ := reduce(t, f, text, 5, 0); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestABeamFindsWhatGreedMisses(t *testing.T) {
	// Only these texts hold the label. The surest first step leads nowhere.
	holding := map[string]float32{"a b c d e": 1, "b c d e": 3, "a b c d ": 2, "a b c ": 1, "a b ": 1}
	for beam, want := range map[int]string{1: "b c d e", 5: "a b "} {
		model := func(_ context.Context, texts []string) (answers []models.Output, _ error) {
			for _, text := range texts {
				answers = append(answers, models.Output{Logits: []float32{0.5, holding[text]}})
			}
			return answers, nil
		}
		o := NewOracle(Removal("a b c d e", words.Split("a b c d e")), model, models.Output{Logits: []float32{0.5, 1}}, 0)
		best, err := Reduction{beam}.Search(t.Context(), o, nil)
		if fixture.Must(t, err); o.Render(best) != want {
			t.Errorf("a beam of %d found %q, want %q", beam, o.Render(best), want)
		}
	}
}

func TestReductionOnlyRemovesAndKeepsTheLabel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"good", "bad", "é", "so,", "(x)", "a-b"}), 1, 9).Draw(t, "words"), " ")
		f, limit := weighing(map[string]float32{"good": 1, "bad": -1.5}), rapid.SampledFrom([]int{0, 4, 20}).Draw(t, "limit")
		got, o := reduce(t, f, text, 5, limit)
		rest := words.Split(text)
		for _, w := range words.Split(got) {
			at := slices.IndexFunc(rest, func(r words.Word) bool { return r.Text == w.Text })
			if at < 0 {
				t.Fatalf("%q is not a part of %q", got, text)
			}
			rest = rest[at+1:]
		}
		if f.answer(got).Predicted() != f.answer(text).Predicted() || len(words.Split(got)) == 0 || limit > 0 && o.Queries() > limit {
			t.Fatalf("%q became %q in %d queries", text, got, o.Queries())
		}
	})
}

func TestPathEditsTheLeastImportantWordFirst(t *testing.T) {
	const text = "great café, good"
	f := weighing(map[string]float32{"great": 2, "good": 1, "above": 3})
	edits := []schemas.Edit{{EndByte: 5, Original: "great", Replacement: "up"}, {StartByte: 6, EndByte: 11, Original: "café", Replacement: "at"}, {StartByte: 13, EndByte: 17, Original: "good", Replacement: "above"}}
	var texts []string
	var steps []schemas.Step
	fixture.Must(t, Path(t.Context(), f.oracle(text, 0).model, text, edits, 1, func(s schemas.Step, _ int) { texts, steps = append(texts, s.Text), append(steps, s) }))
	if diff := cmp.Diff([]string{text, "great at, good", "great at, above", "up at, above"}, texts); diff != "" {
		t.Fatal(diff)
	}
	sigmoid := func(z float64) float64 { return 1 / (1 + math.Exp(-z)) }
	if got, want := steps[2].Words[2].Importance, sigmoid(5)-sigmoid(2); math.Abs(got-want) > 1e-12 || steps[2].Edit.StartByte != 10 {
		t.Errorf("the importance of above is %v, want %v; its edit is %+v", got, want, steps[2].Edit)
	}
}
