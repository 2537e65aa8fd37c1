package search

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
)

var paper = AGPS{Population: 40, Generations: 15, Temperature: 1000, Cooling: 0.85, Crossover: 0.7}

// A fake has the logits 0 and the sum of weigh over its words. It keeps every text it is asked.
type fake struct {
	weigh    func(position int, word string) float32
	maxBytes int
	batches  [][]string
}

func (f *fake) answer(text string) models.Output {
	a := models.Output{Logits: []float32{0, 0}}
	for i, w := range words.Split(text) {
		if f.maxBytes > 0 && w.End > f.maxBytes {
			a.Unread = len(text) - w.Start
			break
		}
		a.Logits[1] += f.weigh(i, w.Text)
	}
	return a
}

// oracle makes every word of text but "the" a slot.
func (f *fake) oracle(text string, limit int) *Oracle {
	all := words.Split(text)
	slots := slices.DeleteFunc(slices.Clone(all), func(w words.Word) bool { return w.Text == "the" })
	p := &Problem{Text: text, Slots: slots, Words: len(all), Substitutes: Prepositions, Balance: 2.5, Scale: 10_000}
	return NewOracle(p, func(_ context.Context, texts []string) (answers []models.Output, _ error) {
		f.batches = append(f.batches, texts)
		for _, text := range texts {
			answers = append(answers, f.answer(text))
		}
		return answers, nil
	}, f.answer(text), limit)
}

// picky likes one word in each position, so its optimum is that text alone.
func picky(best string) *fake {
	return &fake{weigh: func(i int, word string) float32 {
		switch {
		case word == strings.Fields(best)[i]:
			return 1
		case slices.Contains(Prepositions, word):
			return -0.1
		}
		return 0.25
	}}
}

func seeded(n uint64) *rand.Rand { return rand.New(rand.NewPCG(n, 0)) }

func score(t *testing.T, o *Oracle, candidates ...Candidate) []Score {
	t.Helper()
	scores, err := o.Score(t.Context(), candidates...)
	if err != nil {
		t.Fatal(err)
	}
	return scores
}

func solve(t interface{ Fatal(...any) }, method Method, o *Oracle, seed uint64) Score {
	found, err := method(context.Background(), o, seeded(seed))
	if err != nil {
		t.Fatal(err)
	}
	best, err := o.Confirm(context.Background(), found)
	if err != nil {
		t.Fatal(err)
	}
	return best
}

// near allows five standard errors, which chance exceeds once in 1.7 million times.
func near(t *testing.T, what string, hits, trials int, p float64) {
	t.Helper()
	if got := float64(hits) / float64(trials); math.Abs(got-p) > 5*math.Sqrt(p*(1-p)/float64(trials)) {
		t.Errorf("%s: %.4f of the time, want %.4f", what, got, p)
	}
}

func TestFitness(t *testing.T) {
	f := &fake{weigh: func(_ int, word string) float32 { return map[string]float32{"good": 2, "above": 1, "about": -5}[word] }}
	scores := score(t, f.oracle("the good film ends", 0), Candidate{1, 1, Keep}, Candidate{0, Keep, Keep})
	// Two positions changed, though to one word; the logit is 2; the text has four words.
	if want := 10_000 * (2 + 2.5/(1+math.Exp(-2))) / 4; math.Abs(scores[0].Fitness-want) > 1e-9 {
		t.Errorf("fitness %v, want %v", scores[0].Fitness, want)
	}
	if scores[1].Holds || scores[1].Fitness != 0 {
		t.Errorf("a text that lost its label scored %+v", scores[1])
	}
}

func TestMutationKeepsTheBestOfAllSubstitutesInOneOpenSlot(t *testing.T) {
	f := picky("till onto past")
	o := f.oracle("good Onto ends", 0)
	const trials = 3000
	mutants, err := mutate(t.Context(), o, seeded(1), slices.Repeat(score(t, o, Candidate{Keep, Keep, 0}), trials))
	counts := map[string]int{}
	for _, m := range mutants {
		counts[o.Render(m.Candidate)]++
	}
	// "onto" is no change to "Onto", so there the first of 36 equals wins.
	if err != nil || len(counts) != 2 || counts["till Onto about"]+counts["good about about"] != trials {
		t.Fatalf("mutants %v, %v", counts, err)
	}
	near(t, "the first slot is drawn", counts["till Onto about"], trials, 0.5)
	if got := len(f.batches[1]); len(f.batches) != 2 || got != 37+36 {
		t.Errorf("%d queries in %d batches; repeats need no second query", got, len(f.batches))
	}
	full := score(t, o, Candidate{0, 0, 0})
	if same, _ := mutate(t.Context(), o, seeded(1), full); !cmp.Equal(same, full) {
		t.Error("an individual with no open slot changed")
	}
}

func TestCrossover(t *testing.T) {
	const n = 10_000
	first, second := slices.Repeat(Candidate{Keep}, n), slices.Repeat(Candidate{3}, n)
	near(t, "the second parent's word is taken", cross(seeded(1), first, second, 0.7).Modified(), n, 0.7)
	if first.Modified() != 0 {
		t.Error("a parent changed")
	}
}

func TestSelection(t *testing.T) {
	for _, test := range []struct{ fitness, want [3]float64 }{
		{[3]float64{1, 0, 3}, [3]float64{0.25, 0, 0.75}},
		{[3]float64{}, [3]float64{1. / 3, 1. / 3, 1. / 3}},
	} {
		var population []Score
		for i, fitness := range test.fitness {
			population = append(population, Score{Candidate: Candidate{i}, Fitness: fitness})
		}
		const n = 10_000
		r, counts := seeded(1), [3]int{}
		for range n {
			counts[draw(r, population).Candidate[0]]++
		}
		for i, count := range counts {
			near(t, "a parent is drawn", count, n, test.want[i])
		}
	}
}

func TestMetropolis(t *testing.T) {
	const n = 10_000
	for loss, want := range map[float64]float64{-1: 1, 0: 1, 500: math.Exp(-0.5), 2000: math.Exp(-2)} {
		individuals := slices.Repeat([]Score{{Fitness: 5000}}, n)
		anneal(seeded(1), individuals, slices.Repeat([]Score{{Fitness: 5000 - loss, Holds: true}}, n), 1000)
		near(t, "a challenger is accepted", len(slices.DeleteFunc(individuals, func(s Score) bool { return !s.Holds })), n, want)
	}
}

// When it is cold, a child that is worse than its fitter parent gives way to that parent.
func TestBreedingFallsBackOnTheFitterParent(t *testing.T) {
	o := picky("till onto past").oracle("good film ends", 0)
	at := func(word string) int { return slices.Index(Prepositions, word) }
	pair := score(t, o, Candidate{at("till"), at("onto"), at("past")}, Candidate{at("till"), 0, 0})
	const n = 4000
	next, err := paper.breed(t.Context(), o, seeded(1), slices.Repeat(pair, n/2), 0)
	if err != nil {
		t.Fatal(err)
	}
	// A child is the weak one only if both its parents are.
	weak := pair[1].Fitness / (pair[0].Fitness + pair[1].Fitness)
	near(t, "the strong parent survives", len(slices.DeleteFunc(next, func(s Score) bool { return s.Fitness < pair[0].Fitness })), n, 1-weak*weak)
}

// Search must be exactly: N mutations, then G generations at T, αT, α²T…, keeping the best ever seen.
func TestAGPSFollowsAlgorithmOne(t *testing.T) {
	const text = "one two three four five six seven eight"
	rough := func() *fake {
		return &fake{weigh: func(i int, word string) float32 {
			if slices.Contains(Prepositions, word) {
				return float32((i*7+len(word)*3+int(word[0]))%11)/10 - 1.6
			}
			return 0.3
		}}
	}
	a := AGPS{Population: 6, Generations: 5, Temperature: 8000, Cooling: 0.5, Crossover: 0.7}
	for seed := range uint64(10) {
		byHand, r := rough(), seeded(seed)
		o := byHand.oracle(text, 0)
		population, _ := mutate(t.Context(), o, r, slices.Repeat(score(t, o, o.Original()), 6))
		seen := slices.Clone(population)
		for _, temperature := range []float64{8000, 4000, 2000, 1000, 500} {
			population, _ = a.breed(t.Context(), o, r, population, temperature)
			seen = append(seen, population...)
		}
		f := rough()
		got := solve(t, a.Search, f.oracle(text, 0), seed)
		if !cmp.Equal(got, highest(seen, byFitness)) || !cmp.Equal(f.batches, byHand.batches) {
			t.Fatalf("seed %d: the search took other steps, or lost its best", seed)
		}
	}
}

func TestBothFindAKnownOptimum(t *testing.T) {
	const text, best = "the good film ends well", "the till onto past within"
	for name, method := range map[string]Method{"agps": paper.Search, "fast": Fast{Enough: 1, Patience: 1000}.Search} {
		o := picky(best).oracle(text, 0)
		if got := o.Render(solve(t, method, o, 1).Candidate); got != best {
			t.Errorf("%s found %q", name, got)
		}
	}
}

func TestAGPSStopsEarly(t *testing.T) {
	early := paper
	early.EarlyStop = 0.5
	long, short := picky("till onto past").oracle("good film ends", 0), picky("till onto past").oracle("good film ends", 0)
	solve(t, paper.Search, long, 1)
	if got := solve(t, early.Search, short, 1); got.Candidate.Modified() != 3 || short.Queries() > long.Queries() {
		t.Errorf("%d queries against %d, for %v", short.Queries(), long.Queries(), got.Candidate)
	}
	early.Generations = math.MaxInt // it ends only by stopping early
	solve(t, early.Search, picky("till onto past").oracle("good film ends", 0), 1)
}

var fast = Fast{Enough: 0.995, Patience: 300}

func TestFastStopsAtAGoodFlood(t *testing.T) {
	f := &fake{weigh: func(_ int, word string) float32 { return map[string]float32{"good": 1, "above": 3}[word] }}
	o := f.oracle("the good, film!", 0)
	if got := o.Render(solve(t, fast.Search, o, 1).Candidate); got != "the above, above!" || o.Queries() != 1+37 {
		t.Errorf("%q in %d queries", got, o.Queries())
	}
}

func TestFastRestoresOnlyTheWordThatHoldsTheLabel(t *testing.T) {
	f := &fake{weigh: func(_ int, word string) float32 { return map[string]float32{"good": 9}[word] - 1 }}
	o := f.oracle("one two good four five", 0)
	if got := solve(t, fast.Search, o, 1); !got.Holds || !slices.Equal(got.Candidate.kept(), []int{2}) {
		t.Errorf("got %q", o.Render(got.Candidate))
	}
}

func TestResultsAreHonest(t *testing.T) {
	fixture.Property(t, func(t *rapid.T) {
		vocabulary := append([]string{"a", "go", "Past", "wonderful", "é"}, Prepositions...)
		weights := rapid.SliceOfN(rapid.Float32Range(-2, 2), 7, 7).Draw(t, "weights")
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(vocabulary[:8]), 1, 8).Draw(t, "words"), ", ")
		f := &fake{weigh: func(i int, word string) float32 { return weights[(i+slices.Index(vocabulary, word))%7] }}
		if rapid.Bool().Draw(t, "truncating") {
			f.maxBytes = len(text)
		}
		small := AGPS{Population: 4, Generations: 3, Temperature: 1000, Cooling: 0.85, Crossover: 0.7}
		limit := rapid.SampledFrom([]int{0, 2, 20, 60}).Draw(t, "limit")
		o := f.oracle(text, limit)
		got := solve(t, rapid.SampledFrom([]Method{fast.Search, small.Search}).Draw(t, "method"), o, 1)

		rubbish, asked := o.Render(got.Candidate), slices.Concat(f.batches...)
		if !got.Holds || !cmp.Equal(got.Output, f.answer(rubbish)) {
			t.Fatalf("%q does not get the reported answer", rubbish)
		}
		for slot, s := range got.Candidate {
			if w := words.Split(rubbish)[slot]; s != Keep && (!o.changes(slot, s) || w.End > len(rubbish)-got.Unread) {
				t.Fatalf("word %d of %q counts as modified", slot, rubbish)
			}
		}
		if slices.Sort(asked); len(slices.Compact(slices.Clone(asked))) != len(asked) || len(asked)+1 != o.Queries() {
			t.Fatalf("%d queries reported for %d texts", o.Queries(), len(asked))
		}
		if limit > 0 && f.maxBytes == 0 && o.Queries() > limit || o.Capped() && o.Queries() < limit {
			t.Fatalf("%d queries under a cap of %d", o.Queries(), limit)
		}
	})
}

func TestLeaningsSpareTheFloods(t *testing.T) {
	f := &fake{weigh: func(_ int, word string) float32 {
		return map[string]float32{"good": 1, "bad": -1, "with": 3, "off": -3}[word]
	}}
	for text, want := range map[string]string{"good film": "with with", "bad film": "off off"} {
		o, leaning := f.oracle(text, 0), fast
		var err error
		leaning.Leanings, err = Lean(t.Context(), modeltest.Classifier{Weights: map[string]float32{"with": 3, "off": -3}}, Prepositions, false)
		if fixture.Must(t, err); o.Render(solve(t, leaning.Search, o, 1).Candidate) != want || o.Queries() != 1+2 {
			t.Errorf("%q took %d queries", text, o.Queries())
		}
	}
}

func TestTheModelHasTheLastWordOverAScout(t *testing.T) {
	liking := func(liked string, by float32) *fake {
		return &fake{weigh: func(_ int, word string) float32 { return map[string]float32{"good": 9, liked: by}[word] - 1 }}
	}
	// The first scout is nearly right, and the second is misled.
	for scout, asked := range map[*fake]int{liking("with", 5.1): 1, liking("off", 5): 37} {
		model := liking("with", 5)
		o := model.oracle("good film", 0)
		got, err := o.Search(t.Context(), fast.Search, scout.oracle("", 0).model, rand.New(rand.NewPCG(1, 1)))
		fixture.Must(t, err)
		if n := len(slices.Concat(model.batches...)); !cmp.Equal(got.Output, model.answer("with with")) || n != asked || o.Queries() != 1+37+n {
			t.Errorf("got %+v after %d queries, %d of them the model's", got, o.Queries(), n)
		}
	}
}

func TestACapCoversTheScoutToo(t *testing.T) {
	for _, limit := range []int{2, 3, 10, 39} {
		o := picky("about above across").oracle("one two three", limit)
		o.original.Logits[1], o.target = 1, 1
		_, err := o.Search(t.Context(), fast.Search, picky("off on onto").oracle("", 0).model, rand.New(rand.NewPCG(1, 1)))
		if fixture.Must(t, err); o.Queries() > limit || !o.Capped() {
			t.Errorf("%d queries under a cap of %d", o.Queries(), limit)
		}
	}
}
