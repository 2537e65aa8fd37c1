package earlier

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/pipelines/internal/choose"
	"github.com/drivel-go/drivel/schemas"
)

// Words are the sensitive words of a run.
type Words struct {
	RunID string
	Words []string
	// Tried are the texts in which that run tried them.
	Tried choose.Exclusion
}

// SensitiveWords finds those to which a run's bandit gave at least some sensitivity.
func SensitiveWords(ctx context.Context, location string, least float64) (Words, error) {
	m, err := rundir.Open(ctx, location, catalog.Sensitivity.Name)
	if err != nil {
		return Words{}, err
	}
	var chosen []string
	var highest float64
	for w, err := range table.Read[schemas.Word](ctx, location, catalog.Words.Name) {
		if err != nil {
			return Words{}, err
		}
		if w.Sensitivity == nil {
			continue
		}
		highest = max(highest, *w.Sensitivity)
		if *w.Sensitivity >= least {
			chosen = append(chosen, w.Word)
		}
	}
	if len(chosen) == 0 {
		return Words{}, fault.InFlag("min-sensitivity", fault.Invalid("no word of %s reaches --min-sensitivity %v; its highest is %.3f", location, least, highest))
	}
	tried, err := textsOf(ctx, location, slices.Sorted(slices.Values(chosen)))
	return Words{m.RunID, chosen, choose.Exclusion{Keys: tried, Demand: "held-out text, which the run to --verify has not tried"}}, err
}

func textsOf(ctx context.Context, location string, sortedWords []string) (keys []uint64, _ error) {
	for r, err := range table.Read[schemas.Perturbation](ctx, location, catalog.Perturbations.Name) {
		if err != nil {
			return nil, err
		}
		if _, chosen := slices.BinarySearch(sortedWords, r.Word); chosen {
			keys = append(keys, choose.TextKey(r.Text))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys), nil
}
