package search

import (
	"context"
	"math/rand/v2"
	"slices"
)

// surprise is how much less sure than its scout the model may be of a result.
const surprise = 0.1

// Search runs a method, and gives the oracle's own score of the result. A scout,
// if not nil, is a cheaper likeness of its model that does the searching. Should
// the model not bear the scout out, the search is run again on the model itself.
func (o *Oracle) Search(ctx context.Context, method Method, scout Model, r *rand.Rand) (Score, error) {
	if scout != nil {
		s := NewOracle(o.Problem, scout, o.original, 0)
		if o.limit > 0 {
			s.limit = max(1, o.limit-o.Queries()) // its count has the original, and one is kept for confirming
		}
		found, err := method(ctx, s, r)
		if err != nil {
			return Score{}, err
		}
		o.scouted, o.capped, o.history = s.Queries()-1, s.capped, s.history
		got, err := o.Confirm(ctx, found)
		if err != nil || found.Modified() == 0 || got.Candidate.Modified() > 0 && got.Probability >= s.best.Probability-surprise {
			return got, err
		}
	}
	found, err := method(ctx, o, r)
	if err != nil {
		return Score{}, err
	}
	if scout != nil {
		found = o.best.Candidate // which may still be the scout's
	}
	return o.Confirm(ctx, found)
}

// Confirm scores the very text of a method's result, past the cap if need be.
// It falls back on the original if the label does not hold on that text.
func (o *Oracle) Confirm(ctx context.Context, c Candidate) (Score, error) {
	defer func(limit int) { o.limit = limit }(o.limit)
	o.limit = 0
	for {
		scores, err := o.Score(ctx, c)
		switch {
		case err != nil:
			return Score{}, err
		case c.Modified() == 0 || scores[0].Holds && slices.Equal(scores[0].Candidate, c):
			return scores[0], nil
		case scores[0].Holds:
			c = scores[0].Candidate
		default:
			c = o.Original()
		}
	}
}
