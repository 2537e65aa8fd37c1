package html

import (
	"cmp"
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

func init() {
	layouts[catalog.Invariance] = layout{
		ID: "invariance", Template: "invariance",
		Lead: "How often the label changes with an edit that leaves the meaning alone. " +
			"Some edits may rightly matter, as capitals do to a spam filter. Each range is a 95% interval, widened for the number of edits, as in the findings.",
		read: readInvariance,
	}
}

type invarianceView struct {
	// Effects are those of the edits that changed some row, and Terms those that flipped some template. Both have the most flips first.
	Effects []*catalog.Effect
	Terms   []*termRow
}

type termRow struct {
	Group, Term      string
	Templates, Flips int
	// Clearest is its flip with the largest shift.
	Clearest schemas.Filling
}

func readInvariance(ctx context.Context, r *review.Run, each func(int) int) (any, error) {
	facts, err := r.Facts(ctx)
	if err != nil {
		return nil, err
	}
	most := each(mostWords)
	effects := slices.DeleteFunc(catalog.Effects(facts), func(e *catalog.Effect) bool { return e.Flips.N == 0 })
	slices.SortStableFunc(effects, func(a, b *catalog.Effect) int { return cmp.Compare(b.Flips.Low, a.Flips.Low) })
	v := invarianceView{Effects: effects[:min(len(effects), most)]}

	byTerm := map[[2]string]*termRow{}
	for f, err := range review.Rows[schemas.Filling](ctx, r, catalog.Fillings) {
		if err != nil {
			return nil, err
		}
		key := [2]string{f.Edit, f.Term}
		if byTerm[key] == nil {
			byTerm[key] = &termRow{Group: f.Edit, Term: f.Term}
			v.Terms = append(v.Terms, byTerm[key])
		}
		byTerm[key].add(f)
	}
	v.Terms = slices.DeleteFunc(v.Terms, func(t *termRow) bool { return t.Flips == 0 })
	slices.SortStableFunc(v.Terms, func(a, b *termRow) int { return cmp.Compare(b.Flips*a.Templates, a.Flips*b.Templates) })
	v.Terms = v.Terms[:min(len(v.Terms), most)]
	return v, nil
}

func (t *termRow) add(f schemas.Filling) {
	t.Templates++
	if !f.Flipped {
		return
	}
	t.Flips++
	if t.Flips == 1 || f.Shift > t.Clearest.Shift {
		t.Clearest = f
	}
}
