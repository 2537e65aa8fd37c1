package html

import (
	"cmp"
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

type invarianceView struct {
	Title string
	// Effects are those of the edits that changed some row, and Terms those that flipped some template. Both have the most flips first.
	Effects []*findings.Effect
	Terms   []*termRow
}

type termRow struct {
	Group, Term      string
	Templates, Flips int
	// Clearest is its flip with the largest shift.
	Clearest schemas.Filling
}

func (v *invarianceView) read(ctx context.Context, r *review.Run, most int) error {
	effects, err := findings.Effects(ctx, r)
	if err != nil {
		return err
	}
	effects = slices.DeleteFunc(effects, func(e *findings.Effect) bool { return e.Rows == 0 })
	slices.SortStableFunc(effects, func(a, b *findings.Effect) int { return cmp.Compare(b.Low, a.Low) })
	v.Effects = effects[:min(len(effects), most)]

	byTerm := map[[2]string]*termRow{}
	for f, err := range review.Rows[schemas.Filling](ctx, r, catalog.Fillings) {
		if err != nil {
			return err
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
	return nil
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
