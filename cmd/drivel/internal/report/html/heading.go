package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/inference/hub"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// A tile is one headline figure.
type tile struct {
	catalog.Column
	Of schemas.Metric
}

func meaningOf(c catalog.Column, r *review.Run) string {
	if r.HasScores() {
		return cmp.Or(c.ForScores, c.Meaning)
	}
	return c.Meaning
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
		return english.Plural(len(names), noun, "")
	}
	return fmt.Sprintf("%.400s", strings.Join(names, " and "))
}

// audited has the main run of each set. A transfer is of another run's rubbish, and so counts only if there is nothing else.
func audited(runs []*review.Run) (mains []*review.Run) {
	for _, set := range review.Sets(runs) {
		if !set[0].HasSeveralModels() {
			mains = append(mains, set.Main())
		}
	}
	if len(mains) == 0 {
		return runs
	}
	return mains
}

func (v *view) title(mains []*review.Run) string {
	if v.Changes != nil && len(mains) == 2 {
		return fmt.Sprintf("From %.200s to %.200s", v.Changes.Before, v.Changes.After)
	}
	// A sweep may give one name to a model for each dataset.
	if digests := distinct(each(mains, (*review.Run).ModelDigest)); len(digests) > 3 {
		return listed(digests, "model")
	}
	return listed(distinct(review.ModelNames(mains)), "model")
}

func (v *view) heading() {
	mains := audited(v.Runs)
	v.Title = v.title(mains)
	if uris := distinct(each(mains, func(r *review.Run) string { return r.Models["model"].URI })); len(uris) == 1 && hub.IsName(uris[0]) {
		name, revision := nameAndRevision(mains[0].Models["model"])
		v.Source = fmt.Sprintf("%.200s, at revision %.8s", name, revision)
	}
	v.Subtitle = "On " + listed(distinct(review.DataNames(mains)), "dataset")
	if len(mains) > 1 && v.Changes != nil {
		return
	}
	if len(distinct(each(v.Runs, func(r *review.Run) string { return r.Command }))) < len(v.Runs) {
		v.Subtitle += fmt.Sprintf(", in %d runs", len(v.Runs))
		return
	}
	main := review.Set(v.Runs).Main()
	if main.SelectedRows < main.InputRows {
		v.Subtitle += fmt.Sprintf(": a sample of %s of its %s rows", comma(main.SelectedRows), comma(main.InputRows))
	} else {
		v.Subtitle += fmt.Sprintf(": all %s rows", comma(main.InputRows))
	}
	// The main run comes first, and gives any figure that several have.
	for _, r := range slices.Concat([]*review.Run{main}, v.Runs) {
		for _, c := range r.Measured(r.Kind.ReportColumns) {
			if r.Metric(c.Metric, "").Value == nil {
				continue
			}
			isShown := slices.ContainsFunc(v.Tiles, func(t tile) bool { return t.Metric == c.Metric })
			c.Meaning = meaningOf(c, r)
			if c.Meaning != "" && !isShown {
				v.Tiles = append(v.Tiles, tile{c, r.Metric(c.Metric, "")})
			}
		}
	}
}
