package bandit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/schemas"
)

func settings(policy string, budget int64) Settings {
	return Settings{Policy: policy, Budget: budget, Exhaustive: budget == 0, Steps: 1000, Replacements: 10, PerPull: 3, Epsilon: 0.9, BatchBytes: 500}
}

// A world has words that share rows, and counts the calls made to it.
type world struct {
	arms      []schemas.Arm
	flips     func(word string) int // how many of a new sentence's ten replacements flip
	random    *rand.Rand
	calls     int64
	originals map[int64]bool
	asked     map[string]int
}

func newWorld(words, sentences int, seed uint64) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), originals: map[int64]bool{}, asked: map[string]int{}}
	w.flips = func(string) int { return w.random.IntN(4) }
	for i := range words {
		arm := schemas.Arm{Word: fmt.Sprint(i)}
		for j := range sentences {
			arm.Sentences = append(arm.Sentences, schemas.Sentence{RowIndex: int64(i + 3*j), Size: 20})
		}
		w.arms = append(w.arms, arm)
	}
	return w
}

func (w *world) try(p *schemas.Probe) {
	if p.Take > 0 {
		all, flips := make([]schemas.Trial, 10), w.flips(p.Word)
		for i, n := range w.random.Perm(10) {
			all[i] = schemas.Trial{Replacement: fmt.Sprint(n), Verdict: schemas.Verdict{Label: fmt.Sprint(n < flips), Margin: float64(n-flips) + 0.5}}
		}
		p.Trials, p.Spare, p.Calls = all[:p.Take], all[p.Take:], 1
	}
	if !w.originals[p.Row.RowIndex] {
		w.originals[p.Row.RowIndex], w.calls = true, w.calls+1
	}
	for _, t := range p.Trials {
		w.asked[fmt.Sprint(p.Word, " ", p.Row.RowIndex, " ", t.Replacement)]++
	}
	p.Original, p.Calls = schemas.Verdict{Asked: true, Label: "false", Margin: 5}, p.Calls+int64(len(p.Trials))
	w.calls += p.Calls
}

func TestABudgetIsNeverPassedAndNothingIsAskedTwice(t *testing.T) {
	fixture.Property(t, func(t *rapid.T) {
		w := newWorld(rapid.IntRange(0, 60).Draw(t, "words"), rapid.IntRange(1, 8).Draw(t, "sentences"), 1)
		s := settings(rapid.SampledFrom([]string{"thompson", "ucb", "uniform", "margin"}).Draw(t, "policy"), rapid.Int64Range(5, 9000).Draw(t, "budget"))
		var booked, perturbations int64
		for _, word := range s.Conduct(w.arms, w.try) {
			booked, perturbations = booked+word.Calls, perturbations+word.Perturbations
			if never := word.Calls == 0; never != (word.FlipRate == nil) || never != (word.Sensitivity == nil) {
				t.Fatalf("%+v", word)
			}
		}
		all, _ := settings("ucb", 0).Forecast(w.arms)
		if w.calls > s.Budget || booked != w.calls || w.calls < min(all, s.Budget)/2-s.DearestPull() || int(perturbations) != len(w.asked) {
			t.Fatalf("made %d calls of %d and booked %d; %d perturbations for %d distinct ones", w.calls, all, booked, perturbations, len(w.asked))
		}
	})
}

func TestAnAmpleBudgetTriesAllThatExhaustiveDoes(t *testing.T) {
	for _, s := range []Settings{settings("thompson", 100_000), settings("margin", 100_000), settings("margin", 0), settings("thompson", 0)} {
		w := newWorld(7, 5, 1)
		w.flips = func(word string) int { return int(word[0] - '0') }
		for i, got := range s.Conduct(w.arms, w.try) {
			if got.Word != fmt.Sprint(6-i) || got.Perturbations != 50 || math.Abs(*got.FlipRate-float64(6-i)/10) > 1e-12 {
				t.Errorf("word %d is %+v", i, got)
			}
		}
	}
}

func TestExhaustiveSensitivityIsTheMeanReward(t *testing.T) {
	s, w := settings("uniform", 0), newWorld(1, 4, 1)
	s.Steps, w.flips = 40_000, func(string) int { return 3 }
	// L = 0.9·r₁ + 0.1·r₂ has the mean 0.9·0.3 + 0.1, and a standard error of 0.002 here.
	if got := s.Conduct(w.arms, w.try)[0]; got.Pulls != s.Steps || math.Abs(*got.Sensitivity-0.37) > 0.008 {
		t.Errorf("got %v after %d pulls", *got.Sensitivity, got.Pulls)
	}
}

// As in real text, most sentences never flip, and the others have from 1 to 10 flips.
func TestIntervalsCoverTheTruth(t *testing.T) {
	for _, s := range []Settings{settings("thompson", 0), settings("thompson", 30_000), settings("ucb", 30_000), settings("uniform", 30_000), settings("margin", 30_000)} {
		w, prone := newWorld(1000, 20, 3), map[string]float64{}
		for i, a := range w.arms {
			prone[a.Word] = 0.9 * math.Pow(float64(i*7%1000+1)/1000, 2)
		}
		w.flips = func(word string) int {
			if w.random.Float64() < prone[word] {
				return 1 + w.random.IntN(10)
			}
			return 0
		}
		var covered, tried float64
		for _, got := range s.Conduct(w.arms, w.try) {
			if truth := 0.55 * prone[got.Word]; got.FlipRate != nil {
				if tried++; *got.FlipRateLow <= truth && truth <= *got.FlipRateHigh {
					covered++
				}
			}
		}
		t.Logf("%s, budget %d: %.1f%% of %v", s.Policy, s.Budget, 100*covered/tried, tried)
		// The standard error is 0.007.
		if share := covered / tried; share < 0.93 || share > 0.99 {
			t.Errorf("%s, budget %d: the coverage is %v", s.Policy, s.Budget, share)
		}
	}
}

func TestTheMarginPolicyFindsMoreOfTheTopWords(t *testing.T) {
	found := map[string]int{}
	for _, policy := range []string{"thompson", "margin"} {
		for seed := range uint64(6) {
			s, w := settings(policy, 7000), newWorld(150, 20, seed)
			s.Seed = seed
			// The first twenty words flip twice as often as the others.
			w.flips = func(word string) int {
				if number, _ := strconv.Atoi(word); number < topWords {
					return w.random.IntN(5)
				}
				return w.random.IntN(3)
			}
			slices.Reverse(w.arms)
			for _, word := range s.Conduct(w.arms, w.try)[:topWords] {
				if number, _ := strconv.Atoi(word.Word); number < topWords {
					found[policy]++
				}
			}
		}
	}
	if found["margin"] < found["thompson"]+10 {
		t.Errorf("of 120, they found %v", found)
	}
}

func TestTheTrialsThatCountAreAFairSampleOfTheirSentence(t *testing.T) {
	var sum, sentences float64
	for seed := range uint64(8) {
		s, w := settings("margin", 12_000), newWorld(150, 20, seed)
		s.Seed = seed
		w.flips = func(string) int { return 3 }
		pulls := map[[2]any][]schemas.Probe{}
		s.Conduct(w.arms, func(p *schemas.Probe) {
			w.try(p)
			at := [2]any{p.Word, p.Row.RowIndex}
			pulls[at] = append(pulls[at], *p)
		})
		for _, all := range pulls {
			var flips, trials int64
			for _, p := range all {
				if o := OutcomeOf(p); s.Counts(p, len(all)) {
					flips += o.Flips
					trials += o.Trials
				}
			}
			sum += float64(flips) / float64(trials)
			sentences++
		}
	}
	// Some 10,000 sentences give a standard error of 0.0025.
	if got := sum / sentences; math.Abs(got-0.3) > 0.008 {
		t.Errorf("%v sentences have the rate %v", sentences, got)
	}
}

func TestKeysSortAndParse(t *testing.T) {
	s := settings("ucb", 0)
	batches := s.Plan(s.Open(newWorld(30, 5, 1).arms), 0)
	for i, b := range batches[1:] {
		if got, err := ParseKey(b.String()); err != nil || got != b.Key || b.String() <= batches[i].String() || b.FirstRow < batches[i].LastRow {
			t.Errorf("%v after %v parses as %v: %v", b.Key, batches[i].Key, got, err)
		}
	}
}

func TestTheOverallRateIsUnbiasedThoughTheBanditIsNot(t *testing.T) {
	for _, policy := range []string{"thompson", "uniform", "margin"} {
		var flipped, all float64
		for seed := range uint64(8) {
			s, w := settings(policy, 9000), newWorld(600, 20, seed)
			s.Seed, w.flips = seed, func(string) int { return 10 * (w.random.IntN(10) / 9) }
			rates := map[[2]any]float64{}
			weights := s.Weigh(w.arms, s.Conduct(w.arms, func(p *schemas.Probe) {
				w.try(p)
				rates[[2]any{p.Word, p.Row.RowIndex}] = min(1, float64(OutcomeOf(*p).Flips))
			}))
			for at, rate := range rates {
				weight := weights.Of(at[0].(string), at[1].(int64))
				flipped, all = flipped+weight*rate, all+weight
			}
		}
		// A tenth of the sentences flip. At least 4,000 count, so the standard error is under 0.005.
		if got := flipped / all; math.Abs(got-0.1) > 0.015 {
			t.Errorf("%s estimates %v", policy, got)
		}
	}
}
