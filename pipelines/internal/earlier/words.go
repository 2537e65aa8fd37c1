package pipelines

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/schemas"
)

// A Verification tries the sensitive words of an earlier run on held-out text, for the metric sasr.
type Verification struct {
	// Run is the folder of a finished sensitivity run.
	Run string
	// MinSensitivity is the least that its bandit must have given a word.
	MinSensitivity float64
}

// apply makes p an exhaustive survey of those words. It gives the keys of the rows in which they were tried before.
func (v Verification) apply(ctx context.Context, p *SensitivityParams) (_ *rundir.Manifest, tried []uint64, _ error) {
	if len(p.Words.Only) > 0 || p.Words.StopWords != nil {
		return nil, nil, fault.Invalid("--verify takes its words from that run, so --words and --stopwords cannot go with it")
	}
	earlier, err := rundir.Open(ctx, v.Run, "sensitivity")
	if err != nil {
		return nil, nil, err
	}
	var highest float64
	for w, err := range table.Read[schemas.Word](ctx, v.Run, "words") {
		if err != nil {
			return nil, nil, err
		}
		if w.Sensitivity == nil {
			continue
		}
		if highest = max(highest, *w.Sensitivity); *w.Sensitivity >= v.MinSensitivity {
			p.Words.Only = append(p.Words.Only, w.Word)
		}
	}
	if len(p.Words.Only) == 0 {
		return nil, nil, fault.Invalid("no word of %s reaches --min-sensitivity %v; its highest is %.3f", v.Run, v.MinSensitivity, highest)
	}
	p.Bandit.Exhaustive, p.Index.MinCount = true, 1
	chosen := slices.Sorted(slices.Values(p.Words.Only))
	for r, err := range table.Read[schemas.Perturbation](ctx, v.Run, "perturbations") {
		if err != nil {
			return nil, nil, err
		} else if _, ok := slices.BinarySearch(chosen, r.Word); ok {
			tried = append(tried, textKey(r.Text))
		}
	}
	slices.Sort(tried)
	return earlier, slices.Compact(tried), nil
}
