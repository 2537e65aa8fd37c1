// Package sizing says how large the jobs are: what a search and a bandit are likely to cost, and how an audit divides its budget.
package sizing

import (
	"cmp"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/search"
	"github.com/drivel-go/drivel/pipelines/internal/run"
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
		cost.Queries = 0.3 * float64(p.Patience)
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

// SearchCeiling is the most texts that a search of some rows takes, with its paths and cues. It is 0 if nothing bounds them.
func SearchCeiling(p rubbish.Params, paths int64, selected run.Totals, chunks int64) int64 {
	substitutes := int64(len(p.Substitutes))
	// A word takes two bytes or more, with what parts it from the next.
	words := selected.TextBytes/2 + selected.Rows
	var searching int64
	switch {
	case p.MaxQueries > 0:
		searching = selected.Rows * int64(p.MaxQueries)
	case p.Method == "fast":
		searching = search.Fast{Patience: p.Patience}.MostQueries(selected.Rows, words, substitutes)
	case p.Method == "agps":
		searching = selected.Rows * int64(p.Population) * substitutes * int64(p.Generations+1)
	default:
		return 0
	}

	// Each row's result is confirmed, and its trace too. The substitutes are tried alone once for each worker, and again for the cues.
	confirming := int64(3)
	if p.Trace {
		confirming += int64(p.Generations + 1)
	}
	pathWords := int64(search.MostPathWords + 1)
	return searching + selected.Rows*confirming + min(paths, selected.Rows)*pathWords*pathWords + (chunks+1)*(substitutes+1)
}

// Search gives the rows of an audit's search for rubbish, and the calls for each. It gets a fifth
// of any budget. To reach enough rows it takes more, but never over two thirds.
func (a Audit) Search(labels int) (rows, callsEach int, _ error) {
	const usualRows, usualCalls, leastCalls = 300, 66, 10
	if a.budget == 0 {
		rows = cmp.Or(a.sample, max(labels, int(a.Scaled(usualRows, LeastRows))))
		// A small sample is searched harder.
		return rows, max(usualCalls, int(a.Scaled(20_000, 0))/rows), nil
	}
	mostRows := cmp.Or(a.sample, max(gateRows, labels, int(a.budget/100)))
	if callsEach = int(2*a.budget/3) / mostRows; callsEach < leastCalls {
		return 0, 0, fault.Flag("budget", "is %d, but %d rows need at least %d model calls", a.budget, mostRows, mostRows*leastCalls*3/2)
	}
	return min(mostRows, max(LeastRows, labels, int(a.budget/5)/callsEach)), callsEach, nil
}
