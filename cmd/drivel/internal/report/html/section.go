package html

import (
	"cmp"
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
)

// A section is a job's. It has a pane for each subject that has a run of that.
type section struct {
	*catalog.Kind
	Panes []*pane
}

// sections have first the job that says most of the rows, and then the others from the data to the most contrived.
func (r Page) sections(ctx context.Context, shown subjects) (all []*section, _ error) {
	kinds := catalog.All()
	leading := slices.MaxFunc(kinds, func(a, b *catalog.Kind) int { return a.Authority - b.Authority })
	slices.SortStableFunc(kinds, func(a, b *catalog.Kind) int { return cmp.Compare(b.Place, a.Place) })
	kinds = slices.Insert(slices.DeleteFunc(kinds, func(k *catalog.Kind) bool { return k == leading }), 0, leading)
	for _, kind := range kinds {
		s := &section{Kind: kind}
		for place, of := range shown {
			if of.Of(kind) == nil {
				continue
			}
			p, err := r.paneOf(ctx, of, kind)
			if err != nil {
				return nil, err
			}
			if p.Place = place; len(shown) > 1 {
				p.Of = of.title
			}
			s.Panes = append(s.Panes, p)
		}
		if s.Panes != nil {
			all = append(all, s)
		}
	}
	return all, nil
}

func (r Page) paneOf(ctx context.Context, of *subject, kind *catalog.Kind) (*pane, error) {
	facts, err := of.Of(kind).Facts(ctx)
	if err != nil {
		return nil, err
	}
	if facts.Main, err = of.Main().Facts(ctx); err != nil {
		return nil, err
	}
	facts.Aims = r.Aims
	listings, err := facts.Section()
	return newPane(listings...), err
}
