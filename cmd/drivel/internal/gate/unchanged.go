package gate

import (
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// unchanged reports whether there is a baseline, and it was made with the very same models.
func unchanged(run, baseline *review.Run) bool {
	if baseline == nil {
		return false
	}
	for role := range run.Models {
		isBeside := run.Kind != baseline.Kind && role != "model"
		if role != "scout" && !isBeside && !run.SameModel(baseline, role) {
			return false
		}
	}
	return true
}

// against gives the rules for a run that has this baseline, which may be nil. The same models
// with the same figures on the same rows have not got worse, so any number of rows is enough to pass them.
func (r Rules) against(run, baseline *review.Run) Rules {
	if unchanged(run, baseline) && run.SameRows(baseline) && sameFigures(run, baseline) {
		r.MinRows = 1
	}
	return r
}

// sameFigures shows what a manifest cannot: that a model behind a URL is the same on these rows too.
func sameFigures(run, baseline *review.Run) bool {
	type place struct{ metric, label, model string }
	placeOf := func(m schemas.Metric) place { return place{m.Metric, optional.Value(m.Label), optional.Value(m.Model)} }
	figures := map[place]schemas.Metric{}
	for _, m := range run.Summary {
		figures[placeOf(m)] = m
	}
	return !slices.ContainsFunc(baseline.Summary, func(was schemas.Metric) bool {
		is := figures[placeOf(was)]
		return is.N != was.N || math.Abs(optional.Value(is.Value)-optional.Value(was.Value)) > 1e-9
	})
}
