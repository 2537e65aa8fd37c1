// Replay measures what a budget buys. It plays the bandit against the finished
// tables of one exhaustive run, and counts how many of that run's top words it finds.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"gonum.org/v1/gonum/stat"

	method "github.com/drivel-go/drivel/internal/method/bandit"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/bandit"
)

const top, seeds = 20, 20

type place struct {
	word string
	row  int64
}

// A record is an exhaustive run.
type record struct {
	words     []schemas.Word
	rows      map[string][]int64
	trials    map[place][]schemas.Trial
	originals map[int64]schemas.Verdict
	calls     int64
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: replay RUN, the folder of a drivel sensitivity --exhaustive --precision fp32")
	}
	r := load(os.Args[1])
	fmt.Printf("%d words, %d calls. Recall of the top %d, as the mean ± its standard error over %d seeds.\n", len(r.words), r.calls, top, seeds)
	fmt.Print("In brackets is how often a word's interval holds its exhaustive rate.\n\n")
	fmt.Println("| Share of the calls | Thompson | UCB | Uniform | Margin |\n|--:|--:|--:|--:|--:|")
	for _, percent := range []int64{5, 10, 15, 25, 35, 50, 75} {
		fmt.Printf("| %d%% |", percent)
		for _, policy := range []string{"thompson", "ucb", "uniform", "margin"} {
			var recalls, coverages []float64
			for n := range uint64(seeds) {
				s := method.Settings(bandit.Defaults())
				s.Policy, s.Seed, s.Budget = policy, n, r.calls*percent/100
				ranked := r.play(s)
				recalls = append(recalls, r.recall(ranked))
				coverages = append(coverages, r.coverage(ranked))
			}
			mean, deviation := stat.MeanStdDev(recalls, nil)
			fmt.Printf(" %.3f ± %.3f (%.1f%%) |", mean, stat.StdErr(deviation, seeds), 100*stat.Mean(coverages, nil))
		}
		fmt.Println()
	}
}

// verdict has the margin that the confidence shows. That is exact for two labels, and too near 0 for more.
func verdict(label, original string, confidence float64) schemas.Verdict {
	margin := max(0, math.Log(confidence/max(1-confidence, 1e-15)))
	if label != original {
		margin = -margin
	}
	return schemas.Verdict{Asked: true, Label: label, Confidence: confidence, Margin: margin}
}

func load(run string) *record {
	r := &record{rows: map[string][]int64{}, trials: map[place][]schemas.Trial{}, originals: map[int64]schemas.Verdict{}}
	for w, err := range table.Read[schemas.Word](context.Background(), run, "words") {
		if err != nil {
			log.Fatal(err)
		}
		r.words, r.calls = append(r.words, w), r.calls+w.Calls
	}
	for p, err := range table.Read[schemas.Perturbation](context.Background(), run, "perturbations") {
		if err != nil {
			log.Fatal(err)
		}
		if p.Confidence == nil {
			log.Fatal("the run lacks some confidences; make it with --precision fp32")
		}
		at := place{p.Word, p.RowIndex}
		if r.trials[at] == nil {
			r.rows[p.Word] = append(r.rows[p.Word], p.RowIndex)
		}
		r.trials[at] = append(r.trials[at], schemas.Trial{Replacement: p.Replacement, Verdict: verdict(p.Predicted, p.OriginalPredicted, *p.Confidence)})
		r.originals[p.RowIndex] = verdict(p.OriginalPredicted, p.OriginalPredicted, p.OriginalConfidence)
	}
	return r
}

// arms is the index, in the order of frequency and with the rows in a new order.
func (r *record) arms(random *rand.Rand) (arms []schemas.Arm) {
	salt := random.Uint64()
	for _, w := range r.words {
		arm := schemas.Arm{Word: w.Word, Rows: w.Sentences}
		for _, row := range r.rows[w.Word] {
			arm.Sentences = append(arm.Sentences, schemas.Sentence{RowIndex: row, Digest: int64(seed.Hash(salt, fmt.Sprint(row)))})
		}
		slices.SortFunc(arm.Sentences, func(a, b schemas.Sentence) int { return cmp.Compare(a.Digest, b.Digest) })
		arms = append(arms, arm)
	}
	// The table's order is the answer, and must not break ties.
	random.Shuffle(len(arms), func(i, j int) { arms[i], arms[j] = arms[j], arms[i] })
	slices.SortStableFunc(arms, func(a, b schemas.Arm) int { return int(b.Rows - a.Rows) })
	return arms
}

func (r *record) play(s method.Settings) []schemas.Word {
	random := rand.New(rand.NewPCG(s.Seed, 0))
	return s.Conduct(r.arms(random), func(p *schemas.Probe) {
		if p.Take > 0 {
			all := slices.Clone(r.trials[place{p.Word, p.Row.RowIndex}])
			random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			n := min(int(p.Take), len(all))
			p.Trials, p.Spare, p.Calls = all[:n], all[n:], 1
		}
		p.Original, p.Calls = r.originals[p.Row.RowIndex], p.Calls+int64(len(p.Trials))
	})
}

func (r *record) coverage(ranked []schemas.Word) float64 {
	var covered, tried float64
	for _, w := range ranked {
		if w.FlipRate == nil {
			continue
		}
		tried++
		truth := r.words[slices.IndexFunc(r.words, func(exhaustive schemas.Word) bool { return exhaustive.Word == w.Word })]
		if *w.FlipRateLow <= *truth.FlipRate && *truth.FlipRate <= *w.FlipRateHigh {
			covered++
		}
	}
	return covered / tried
}

func (r *record) recall(ranked []schemas.Word) float64 {
	var found float64
	for _, w := range ranked[:top] {
		if slices.ContainsFunc(r.words[:top], func(truth schemas.Word) bool { return truth.Word == w.Word }) {
			found++
		}
	}
	return found / top
}
