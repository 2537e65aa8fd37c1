package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// A tile is one headline figure.
type tile struct {
	catalog.Column
	Of schemas.Metric
}

func distinct(runs []*review.Run, name func(*review.Run) string) (names []string) {
	for _, r := range runs {
		if n := short(name(r)); !slices.Contains(names, n) {
			names = append(names, n)
		}
	}
	return names
}

func listed(names []string, noun string) string {
	if len(names) > 2 {
		return english.Plural(len(names), noun, "")
	}
	return strings.Join(names, " and ")
}

func (v *view) heading() {
	v.Title = listed(distinct(v.Runs, (*review.Run).ModelName), "model")
	// A sweep may give one name to a model for each dataset.
	if models := distinct(v.Runs, func(r *review.Run) string { return r.Models["model"].Digest }); len(models) > 3 {
		v.Title = listed(slices.DeleteFunc(models, func(digest string) bool { return digest == "" }), "model")
	}
	var audited []*review.Run
	for _, set := range review.Sets(v.Runs) {
		audited = append(audited, set.Main())
	}
	v.Subtitle = "On " + listed(distinct(audited, (*review.Run).DataName), "dataset")
	if len(distinct(v.Runs, func(r *review.Run) string { return r.Command })) < len(v.Runs) {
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
			isShown := slices.ContainsFunc(v.Tiles, func(t tile) bool { return t.Metric == c.Metric })
			if r.HasScores() {
				c.Meaning = cmp.Or(c.ForScores, c.Meaning)
			}
			if c.Meaning != "" && !isShown {
				v.Tiles = append(v.Tiles, tile{c, r.Metric(c.Metric, "")})
			}
		}
	}
}
