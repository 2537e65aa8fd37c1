package search

import (
	"context"
	"math/rand/v2"

	"github.com/drivel-go/drivel/internal/fmath"
)

// Fast maximises AGPS's fitness from the far end. AGPS spends most of its
// queries walking to a fully replaced text, which can be tried at once.
type Fast struct {
	// Enough is the confidence at which to stop.
	Enough float64
	// Patience is the queries after which to settle for a confidence of 80%. A surer
	// text gets fewer, and one less sure, or that has lost its label, up to four times as many.
	Patience int
	// Leanings say which substitutes to try first. Without them, all are flooded.
	Leanings Leanings
}

// mostFloods are tried while one holds the label. Later ones hardly ever win.
const mostFloods = 12

// Search is a Method.
func (f Fast) Search(ctx context.Context, o *Oracle, r *rand.Rand) (Candidate, error) {
	current, ranked, err := f.flood(ctx, o)
	if err == nil {
		current, err = f.repair(ctx, o, r, current, ranked)
	}
	if err == nil && !current.Holds {
		if current, err = restore(ctx, o, current); err == nil {
			err = reclaim(ctx, o, current, ranked, o.Queries()+f.Patience)
		}
	}
	return o.best.Candidate, err
}

// MostQueries bounds the search of some rows that have so many words in all.
func (f Fast) MostQueries(rows, words, substitutes int64) int64 {
	// Flooding and repairing share four times the patience, and reclaiming has it once. Each may end with a query for every substitute.
	climbing := 5*int64(f.Patience) + 2*substitutes + repairWidth
	// Restoring asks once for each word that is left, and puts back an eighth of them.
	const forEachWord = 9
	return rows*climbing + forEachWord*words
}

// flood puts one substitute after another in every slot, until one is good
// enough. It returns the best such text, and the substitutes from best to worst.
func (f Fast) flood(ctx context.Context, o *Oracle) (Score, []int, error) {
	order, wave := o.everySubstitute(), len(o.Substitutes)
	if f.Leanings != nil {
		order, wave = f.Leanings.towards(o.target), 2
	}
	var scores []Score
	for len(scores) < len(order) {
		var floods []Candidate
		for _, s := range order[len(scores):min(len(order), len(scores)+wave)] {
			floods = append(floods, o.filled(o.Original(), 0, len(o.Slots), s))
		}
		more, err := o.Score(ctx, floods...)
		if err != nil {
			return Score{}, nil, err
		}
		scores = append(scores, more...)
		if best := highest(scores, byMargin); best.Holds && (best.Probability >= f.Enough || len(scores) >= mostFloods) {
			break
		}
		wave = min(len(scores), 4)
	}
	ranked := rank(scores)
	best := scores[ranked[0]]
	for i, n := range ranked {
		ranked[i] = order[n]
	}
	return best, append(ranked, order[len(scores):]...), nil
}

// rank orders the indexes of scores by falling margin.
func rank(scores []Score) []int {
	margins := make([]float64, len(scores))
	for i, s := range scores {
		margins[i] = s.Margin
	}
	return fmath.Largest(margins, len(margins))
}

// restore puts original words back, the most helpful first, until the label holds.
func restore(ctx context.Context, o *Oracle, current Score) (Score, error) {
	for !current.Holds && !o.Capped() {
		var slots []int
		var singles []Candidate
		for slot, s := range current.Candidate {
			if s != Keep {
				slots, singles = append(slots, slot), append(singles, current.Candidate.with(slot, Keep))
			}
		}
		scores, err := o.Score(ctx, singles...)
		if err != nil || len(scores) == 0 {
			return current, err
		}
		// Ranking again after every word would cost a long text the square of its length.
		for _, i := range rank(scores)[:1+len(slots)/8] {
			if scores, err = o.Score(ctx, current.Candidate.with(slots[i], Keep)); err != nil {
				return current, err
			}
			if current = scores[0]; current.Holds {
				break
			}
		}
	}
	return current, nil
}

// reclaim tries again to replace each restored word, now that the others hold the label.
func reclaim(ctx context.Context, o *Oracle, current Score, ranked []int, limit int) error {
	for _, slot := range current.Candidate.kept() {
		if o.Queries() >= limit {
			break
		}
		scores, err := o.Score(ctx, o.variants(current.Candidate, slot, ranked)...)
		if err != nil {
			return err
		}
		current = highest(append([]Score{current}, scores...), byFitness)
	}
	return nil
}
