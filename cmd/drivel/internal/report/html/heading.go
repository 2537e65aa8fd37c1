package html

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/inference/hub"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

type heading struct {
	Title, Subtitle string
	// Source is the owner and revision of a model from the Hub.
	Source string
	// Tiles are only for a page of one subject.
	Tiles []tile
}

// A tile is one headline figure.
type tile struct {
	catalog.Column
	Of schemas.Metric
}

func distinct(names []string) (once []string) {
	for _, name := range names {
		if !slices.Contains(once, name) {
			once = append(once, name)
		}
	}
	return once
}

func each(runs []*review.Run, fact func(*review.Run) string) (all []string) {
	for _, r := range runs {
		all = append(all, fact(r))
	}
	return all
}

func listed(names []string, noun string) string {
	if len(names) > 2 {
		return say.Count(len(names), noun)
	}
	return clip(say.Series(names, 2), 400)
}

func headingOf(page Page, all subjects) (h heading) {
	mains := all.mains()
	if mains == nil {
		mains = page.Runs
	}
	h.Title = listed(distinct(review.ModelNames(mains)), "model")
	// A sweep may give one name to a model for each dataset.
	if digests := distinct(each(mains, (*review.Run).ModelDigest)); len(digests) > 3 {
		h.Title = listed(digests, "model")
	}
	if page.Changes != nil {
		h.Title = fmt.Sprintf("From %s to %s", page.Changes.Before, page.Changes.After)
	}
	if uris := distinct(each(mains, func(r *review.Run) string { return r.Models["model"].URI })); len(uris) == 1 && hub.IsName(uris[0]) {
		name, revision := nameAndRevision(mains[0].Models["model"])
		h.Source = fmt.Sprintf("%s, at revision %.8s", clip(name, 200), revision)
	}
	h.Subtitle = "On " + listed(distinct(review.DataNames(mains)), "dataset")
	switch main := mains[0]; {
	case len(all) != 1:
		h.Subtitle += ", in " + say.Count(len(review.Sets(page.Runs)), "run")
		return h
	case main.SelectedRows < main.InputRows:
		h.Subtitle += fmt.Sprintf(": a sample of %s of its %s", humanize.Comma(main.SelectedRows), say.Count(main.InputRows, "row"))
	default:
		h.Subtitle += ": all " + say.Count(main.InputRows, "row")
	}
	h.Tiles = tilesOf(all[0].Set)
	return h
}

// tilesOf takes a figure that several runs have from the one that says most of the rows.
func tilesOf(set review.Set) (tiles []tile) {
	for _, r := range set.ByAuthority() {
		for _, c := range r.Kind.ReportColumns {
			if r.HasScores() {
				c.Meaning = cmp.Or(c.ForScores, c.Meaning)
			}
			isShown := slices.ContainsFunc(tiles, func(t tile) bool { return t.Metric == c.Metric })
			if m := r.Metric(c.Metric, ""); m.Value != nil && c.Meaning != "" && !isShown {
				tiles = append(tiles, tile{c, m})
			}
		}
	}
	return tiles
}
