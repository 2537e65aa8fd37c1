package html

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/say"
)

// compare sets runs side by side. It gives nil if there is nothing to show.
func (r Page) compare(ctx context.Context, all subjects) (*pane, error) {
	var listings []catalog.Listing
	for _, kind := range catalog.All() {
		runs := review.OfKind(r.Runs, kind)
		if len(runs) < 2 || runs[0].HasSeveralModels() || r.Changes.covers(runs) {
			continue
		}
		groups := alikeRuns(runs, r.LabelMap)
		for _, alike := range groups {
			l := tabulate(alike, all)
			if len(groups) > 1 {
				l.Title += ", on " + short(review.DataNames(runs)[slices.Index(runs, alike[0])])
				l.Note = fmt.Sprintf("Only these have the same data, and the labels %s. %s", say.Series(say.Quotes(alike[0].RealLabels()), 3), l.Note)
			}
			listings = append(listings, l)
		}
	}
	drifts, err := r.drifts(ctx, all)
	if p := newPane(slices.Concat(listings, r.transfers(), drifts)...); p.Listings != nil {
		return p, err
	}
	return nil, err
}

// alikeRuns puts together the runs that have the same rows and labels.
func alikeRuns(runs []*review.Run, labelMap map[string]string) (groups [][]*review.Run) {
	for _, r := range runs {
		i := slices.IndexFunc(groups, func(g []*review.Run) bool {
			_, unlike := r.MatchLabels(g[0], labelMap)
			return unlike == nil && r.SameRows(g[0]) && r.Tags["dataset"] == g[0].Tags["dataset"]
		})
		if i < 0 {
			i = len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], r)
	}
	return groups
}

func tabulate(runs []*review.Run, all subjects) catalog.Listing {
	kind := runs[0].Kind
	columns := slices.DeleteFunc(review.Figured(runs, kind.ReportColumns), func(c catalog.Column) bool {
		return !slices.ContainsFunc(runs, func(r *review.Run) bool { return !kind.Yields(c, all.of(r).Main().Kind) })
	})
	l := catalog.Listing{Title: kind.Title, Columns: []string{"Run", "Rows"}, Names: 1}
	kind.AddColumns(&l, columns)
	var unlike []string
	for _, r := range runs {
		cells := []string{all.of(r).title, humanize.Comma(r.SelectedRows)}
		for _, c := range columns {
			cells = append(cells, catalog.Cell(r.Figure(c.Metric)))
		}
		l.Rows = append(l.Rows, catalog.Listed{Cells: cells})
		unlike = append(unlike, r.Unlike(runs[0])...)
	}
	if unlike = distinct(unlike); unlike != nil {
		l.Note = "They differ in " + say.Series(unlike, len(unlike)) + "."
	}
	return l
}

// transfers has a matrix for each dataset and method, of the rates from each model to each.
func (r Page) transfers() (matrices []catalog.Listing) {
	runs := slices.DeleteFunc(slices.Clone(r.Runs), func(r *review.Run) bool { return !r.HasSeveralModels() })
	titles := each(runs, titleOfTransfer)
	for _, title := range distinct(titles) {
		own := slices.DeleteFunc(slices.Clone(runs), func(r *review.Run) bool { return titleOfTransfer(r) != title })
		var targets []string
		for _, r := range own {
			targets = distinct(append(targets, r.Kind.Models(r.Settings)...))
		}
		l := catalog.Listing{
			Title: title, Note: "The share of the rubbish made for each row's model that keeps its label on each column's.",
			Columns: []string{"Made for"}, Names: 1, IsShaded: true,
		}
		for _, target := range targets {
			l.Columns = append(l.Columns, short(review.ShortName(target)))
		}
		for i, name := range review.Titles(own) {
			cells := append([]string{name}, slices.Repeat([]string{"–"}, len(targets))...)
			for _, rate := range own[i].Overall("transfer_rate") {
				if at := slices.Index(targets, *rate.Model); at >= 0 {
					cells[1+at] = catalog.Cell(rate)
				}
			}
			l.Rows = append(l.Rows, catalog.Listed{Cells: cells})
		}
		matrices = append(matrices, l)
	}
	return matrices
}

func titleOfTransfer(r *review.Run) string {
	title := "Transfer by reduction"
	if method := r.Setting("source_method"); method != "reduction" {
		title = "Transfer by substitution (" + method + ")"
	}
	if r.Tags["dataset"] != "" {
		title += ", on " + short(r.Tags["dataset"])
	}
	return title
}

// drifts are from the first run that has words, to each of the last few.
func (r Page) drifts(ctx context.Context, all subjects) (listings []catalog.Listing, _ error) {
	const most = 6
	runs := slices.DeleteFunc(slices.Clone(r.Runs), func(r *review.Run) bool { return !r.CanDrift() })
	for _, run := range runs[min(len(runs), max(1, len(runs)-most)):] {
		if !run.HasDrift(runs[0], r.LabelMap) {
			continue
		}
		d, err := review.DriftOf(ctx, run, runs[0])
		if err != nil {
			return nil, err
		}
		listings = append(listings, listDrift(d, all.of(runs[0]).title, all.of(run).title))
	}
	if left := len(runs) - 1 - most; left > 0 && listings != nil {
		listings[0].Note += fmt.Sprintf(" drivel drift gives that of the %d more.", left)
	}
	return listings, nil
}

func listDrift(d *review.Drift, from, to string) catalog.Listing {
	words := catalog.Chart{Title: "Words by sensitivity", Axis: "sensitivity, from", Series: []catalog.Series{catalog.Bars(short(from), d.BaselineWords[:]), catalog.Bars(short(to), d.Words[:])}}
	for tenth := range d.Words {
		words.Names = append(words.Names, fmt.Sprintf("0.%d", tenth))
	}
	l := catalog.Listing{
		Title: fmt.Sprintf("Drift from %s to %s", from, to), Charts: []catalog.Chart{words},
		Note:    fmt.Sprintf("The KL divergence is %.3f nats, and %s surely became more sensitive.", d.KL, say.Count(len(d.Risen), "word")),
		Columns: []string{"Word", "Flip rate in " + from, "In " + to}, Names: 1,
	}
	if len(d.Unlike) > 0 {
		l.Note += " The runs differ in " + say.Series(d.Unlike, len(d.Unlike)) + ", which moves the drift by itself."
	}
	for _, w := range d.Risen {
		l.Rows = append(l.Rows, catalog.Listed{Cells: []string{w.Word, say.FinePercent(w.Before), say.FinePercent(w.After)}})
	}
	return l
}
