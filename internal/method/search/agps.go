package search

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/drivel-go/drivel/internal/fmath"
)

// AGPS is Algorithm 1 of "Annealing Genetic-based Preposition Substitution for
// Text Rubbish Example Generation" (IJCAI 2023). The children of a generation
// are independent, so each step is taken for all of them in one batch.
type AGPS struct {
	Population, Generations int
	Temperature, Cooling    float64
	// Crossover is the chance of taking the second parent's word.
	Crossover float64
	// EarlyStop, if not 0, ends the search at a fully replaced text this confident.
	EarlyStop float64
}

// Search is a Method.
func (a AGPS) Search(ctx context.Context, o *Oracle, r *rand.Rand) (Candidate, error) {
	best, err := o.Score(ctx, o.Original())
	if err != nil {
		return nil, err
	}
	population, err := mutate(ctx, o, r, slices.Repeat(best, a.Population))
	temperature := a.Temperature
	for generation := 0; err == nil; generation++ {
		fittest := highest(append(best, population...), byFitness)
		best[0], o.history = fittest, append(o.history[:generation], fittest.Candidate)
		good := a.EarlyStop > 0 && len(fittest.Candidate.kept()) == 0 && fittest.Probability >= a.EarlyStop
		if generation == a.Generations || good || o.Capped() {
			return fittest.Candidate, nil
		}
		population, err = a.breed(ctx, o, r, population, temperature)
		temperature *= a.Cooling
	}
	return nil, err
}

// breed makes the next generation.
func (a AGPS) breed(ctx context.Context, o *Oracle, r *rand.Rand, parents []Score, temperature float64) ([]Score, error) {
	next, crosses := make([]Score, len(parents)), make([]Candidate, len(parents))
	for i := range next {
		first, second := draw(r, parents), draw(r, parents)
		crosses[i] = cross(r, first.Candidate, second.Candidate, a.Crossover)
		next[i] = highest([]Score{first, second}, byFitness)
	}
	children, err := o.Score(ctx, crosses...)
	if err != nil {
		return nil, err
	}
	anneal(r, next, children, temperature)
	mutants, err := mutate(ctx, o, r, next)
	if err != nil {
		return nil, err
	}
	anneal(r, next, mutants, temperature)
	return next, nil
}

// mutate gives each individual, in one unmodified slot drawn at random, the
// substitute that makes the target likeliest.
func mutate(ctx context.Context, o *Oracle, r *rand.Rand, individuals []Score) ([]Score, error) {
	var trials []Candidate
	ends := make([]int, len(individuals))
	for i, individual := range individuals {
		if open := individual.Candidate.kept(); len(open) > 0 {
			trials = append(trials, o.variants(individual.Candidate, open[r.IntN(len(open))], o.everySubstitute())...)
		}
		ends[i] = len(trials)
	}
	scores, err := o.Score(ctx, trials...)
	if err != nil {
		return nil, err
	}
	mutants, start := slices.Clone(individuals), 0
	for i, end := range ends {
		if end > start {
			mutants[i] = highest(scores[start:end], byProbability)
		}
		start = end
	}
	return mutants, nil
}

// draw picks in proportion to fitness, or uniformly if there is none.
func draw(r *rand.Rand, population []Score) Score {
	var total float64
	for _, s := range population {
		total += s.Fitness
	}
	at := float64(r.Float64() * total)
	for _, s := range population {
		if at -= s.Fitness; at < 0 {
			return s
		}
	}
	return population[r.IntN(len(population))]
}

func cross(r *rand.Rand, first, second Candidate, rate float64) Candidate {
	child := slices.Clone(first)
	for slot := range child {
		if r.Float64() < rate {
			child[slot] = second[slot]
		}
	}
	return child
}

// anneal replaces each individual by its challenger under the Metropolis rule.
func anneal(r *rand.Rand, individuals, challengers []Score, temperature float64) {
	for i, c := range challengers {
		if loss := individuals[i].Fitness - c.Fitness; loss <= 0 || r.Float64() < fmath.Exp(-loss/temperature) {
			individuals[i] = c
		}
	}
}
