package html

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
)

// A layout is how the runs of one kind are shown.
type layout struct {
	// ID names the section, and Template the one that shows a run.
	ID, Template string
	Lead         string
	// read gives what that takes. each cuts the length of a list to the run's part of the page.
	read func(ctx context.Context, r *review.Run, each func(most int) int) (any, error)
}

// layouts are those of the kinds that have their own.
var layouts = map[*catalog.Kind]layout{}

// layoutOf is, for any other kind, each run's metrics by label. One that has listings needs no more than those.
func layoutOf(kind *catalog.Kind) layout {
	if own, has := layouts[kind]; has {
		return own
	}
	if kind.List != nil {
		return layout{ID: kind.Main().Name}
	}
	return layout{ID: kind.Main().Name, Template: "labels", read: func(_ context.Context, r *review.Run, each func(int) int) (any, error) {
		return byLabel(r, max(4, each(mostLabels))), nil
	}}
}

// A section has a pane for each run of one kind.
type section struct {
	layout
	Title string
	Panes []pane
}

type pane struct {
	Title    string
	Data     any
	Listings []listing
}

type listing struct {
	catalog.Listing
	// Omitted counts the rows that the page has no room for.
	Omitted int
}

func (s *section) paneOf(ctx context.Context, r *review.Run, each func(int) int) (p pane, err error) {
	if s.read != nil {
		if p.Data, err = s.read(ctx, r, each); err != nil {
			return p, err
		}
	}
	facts, err := r.Facts(ctx)
	if err != nil {
		return p, err
	}
	for _, l := range facts.Listings() {
		all := len(l.Rows)
		l.Rows = l.Rows[:min(all, each(mostLabels))]
		p.Listings = append(p.Listings, listing{l, all - len(l.Rows)})
	}
	return p, nil
}

// addSections has the most particular jobs first. It shows one part in share of the most.
func (v *view) addSections(ctx context.Context, share int) error {
	kinds := catalog.All()
	slices.SortStableFunc(kinds, func(a, b *catalog.Kind) int { return a.Authority - b.Authority })
	for _, kind := range kinds {
		runs := review.OfKind(v.Runs, kind)
		s := &section{layout: layoutOf(kind), Title: kind.Title}
		// A run of several models has its matrix in the comparison.
		if len(runs) == 0 || runs[0].HasSeveralModels() {
			continue
		}
		titles := review.Titles(runs)
		shown := min(len(runs), max(1, mostDetailed/share))
		v.Omitted += len(runs) - shown
		for i, run := range runs[:shown] {
			p, err := s.paneOf(ctx, run, func(most int) int { return max(1, most/share/shown) })
			if err != nil {
				return err
			}
			p.Title = titles[i]
			s.Panes = append(s.Panes, p)
		}
		v.Sections = append(v.Sections, s)
	}
	return nil
}
