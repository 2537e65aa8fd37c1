package search

import (
	"context"
	"math"
	"math/rand/v2"
)

const (
	// repairWidth is how many substitutes a part gets at one visit.
	repairWidth = 2
	// mostParts bounds a pass. One word of a long text changes little.
	mostParts  = 12
	mostClimbs = 4
)

// repair climbs one part of the text at a time. Each pass tries the next few
// substitutes in each part, so that none is tried twice until all have been.
// A lap with no gain is a summit, and the climb starts again from a random text.
func (f Fast) repair(ctx context.Context, o *Oracle, r *rand.Rand, current Score, ranked []int) (Score, error) {
	best, parts, lap := current, min(mostParts, len(o.Slots)), (len(ranked)+repairWidth-1)/repairWidth
	for pass, idle, climbs := 0, 0, 1; climbs <= mostClimbs; pass++ {
		before, first := current.Margin, pass%lap*repairWidth
		for _, part := range r.Perm(parts) {
			if f.done(o, best) {
				return best, nil
			}
			var trials []Candidate
			for _, s := range ranked[first:min(first+repairWidth, len(ranked))] {
				trials = append(trials, o.filled(current.Candidate, part*len(o.Slots)/parts, (part+1)*len(o.Slots)/parts, s))
			}
			scores, err := o.Score(ctx, trials...)
			if err != nil {
				return best, err
			}
			current = highest(append([]Score{current}, scores...), byMargin)
			best = highest([]Score{best, current}, byMargin)
		}
		if idle++; current.Margin > before {
			idle = 0
		}
		if idle == lap {
			current, idle, climbs = Score{Candidate: o.Random(r), Margin: math.Inf(-1)}, 0, climbs+1
		}
	}
	return best, nil
}

// done allows a text more queries the more confidence it could still gain: its
// doubt, over that at 80%, to the power ¾, times Patience.
func (f Fast) done(o *Oracle, best Score) bool {
	share := 4.0
	if best.Holds {
		root := math.Sqrt((1 - best.Probability) / 0.2)
		share = min(share, root*math.Sqrt(root))
	}
	return o.Capped() || best.Holds && best.Probability >= f.Enough || float64(o.asked()) >= share*float64(f.Patience)
}
