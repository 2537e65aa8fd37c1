// Package sizing says how large the jobs are: what a search and a bandit are likely to cost, and how an audit divides its budget.
package sizing

import (
	"cmp"

	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/rubbish"
)

// Search adds to a model's cost the queries that a search is likely to spend on a row, from runs on SST-2, SNLI and Banking77.
func Search(cost batch.Cost, p rubbish.Params, labels int, pairs bool) batch.Cost {
	switch {
	case p.Method == "agps":
		generation := float64(p.Population) * float64(len(p.Substitutes))
		cost.QueriesPerToken = generation / 7
		cost.MaxQueries = generation * float64(p.Generations+1)
	case p.Method == "reduction":
		cost.Queries = 3
		cost.QueriesPerPair = float64(p.BeamWidth) / 2
	case pairs:
		cost.Queries = min(100, float64(p.Patience))
	default:
		// A few dozen substitutes carry only a few labels, so the more there are, the more rows resist to the end.
		const forEachRival, ofPatience = 14, 3
		cost.Queries = max(forEachRival, min(forEachRival*float64(labels-1), ofPatience*float64(p.Patience)))
	}
	if limit := float64(p.MaxQueries); limit > 0 {
		cost.MaxQueries = min(limit, cmp.Or(cost.MaxQueries, limit))
	}
	return cost
}
