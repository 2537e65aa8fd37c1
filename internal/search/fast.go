package search

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
)

// Fast maximises AGPS's fitness from the far end. AGPS spends most of its
// queries walking to a fully replaced text, which can be tried at once.
type Fast struct {
	// Enough is the confidence at which to stop.
	Enough float64
	// Patience is the number of queries after which to settle for less. A text
	// that has lost its label gets four times as many.
	Patience int
}

// firstWidth is how many substitutes the first pass of repair tries in a slot.
const firstWidth = 6

// Search is a Method.
func (f Fast) Search(ctx context.Context, o *Oracle, r *rand.Rand) (Candidate, error) {
	current, ranked, err := flood(ctx, o)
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

// flood puts each substitute in every slot. It returns the best such text, and
// the substitutes from best to worst.
func flood(ctx context.Context, o *Oracle) (Score, []int, error) {
	floods := make([]Candidate, len(o.Substitutes))
	for s := range floods {
		floods[s] = slices.Repeat(Candidate{s}, len(o.Slots))
		for slot := range o.Slots {
			if !o.changes(slot, s) {
				floods[s][slot] = (s + 1) % len(floods)
			}
		}
	}
	scores, err := o.Score(ctx, floods...)
	if err != nil {
		return Score{}, nil, err
	}
	ranked := rank(scores)
	return scores[ranked[0]], ranked, nil
}

// rank orders the indexes of scores by falling margin.
func rank(scores []Score) []int {
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b].Margin, scores[a].Margin) })
	return order
}

// repair climbs one slot at a time, with twice the substitutes on each pass.
func (f Fast) repair(ctx context.Context, o *Oracle, r *rand.Rand, current Score, ranked []int) (Score, error) {
	for width := firstWidth; ; width = min(2*width, len(ranked)) {
		before := current.Margin
		for _, slot := range r.Perm(len(o.Slots)) {
			if f.done(o, current) {
				return current, nil
			}
			scores, err := o.Score(ctx, o.variants(current.Candidate, slot, ranked[:min(width, len(ranked))])...)
			if err != nil {
				return current, err
			}
			current = highest(append([]Score{current}, scores...), byMargin)
		}
		if current.Margin == before && (current.Holds || width >= len(ranked)) {
			return current, nil
		}
	}
}

func (f Fast) done(o *Oracle, current Score) bool {
	if !current.Holds {
		return o.Capped() || o.Queries() >= 4*f.Patience
	}
	return o.Capped() || o.Queries() >= f.Patience || current.Probability >= f.Enough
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
