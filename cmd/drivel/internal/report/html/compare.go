package html

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

type comparison struct {
	Tables    []sideBySide
	Transfers []*matrix
	Drifts    []drift
}

// Any reports whether there is something to show.
func (c comparison) Any() bool { return len(c.Tables)+len(c.Transfers)+len(c.Drifts) > 0 }

// sideBySide has a row for each run of one command, in groups that can be compared.
type sideBySide struct {
	Command string
	Columns []catalog.Column
	Groups  []*group
	// Omitted counts the runs that did not fit.
	Omitted int
}

type group struct {
	Title  string
	Caveat string
	Rows   []labelRow
}

// A matrix is the transfer rates from each model to each, on one dataset by one method.
type matrix struct {
	Title string
	To    []string
	Rows  []matrixRow
}

type matrixRow struct {
	From  string
	Rates map[string]*schemas.Metric
}

type drift struct {
	*review.Drift
	From, To string
}

func (v *view) compare(ctx context.Context, most int) error {
	c := &v.Comparison
	for _, kind := range catalog.All() {
		if runs := review.OfKind(v.Runs, kind); len(runs) > 1 && !runs[0].HasSeveralModels() && !v.Changes.covers(runs) {
			t := tabulate(runs[:min(len(runs), most)], v.LabelMap)
			t.Omitted = max(0, len(runs)-most)
			c.Tables = append(c.Tables, t)
		}
	}
	transfers := slices.DeleteFunc(slices.Clone(v.Runs), func(r *review.Run) bool { return !r.HasSeveralModels() })
	for _, r := range transfers[:min(len(transfers), most)] {
		c.addTransfer(r)
	}
	runs := slices.DeleteFunc(slices.Clone(v.Runs), func(r *review.Run) bool { return !r.CanDrift() })
	titles := review.Titles(runs)
	for i := 1; i < min(len(runs), 7); i++ {
		if !runs[i].HasDrift(runs[0], v.LabelMap) {
			continue
		}
		d, err := review.DriftOf(ctx, runs[i], runs[0])
		if err != nil {
			return err
		}
		d.Risen = d.Risen[:min(len(d.Risen), 20)]
		c.Drifts = append(c.Drifts, drift{d, titles[0], titles[i]})
	}
	return nil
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

func tabulate(runs []*review.Run, labelMap map[string]string) sideBySide {
	t := sideBySide{Command: runs[0].Command, Columns: review.Figured(runs, runs[0].Kind.ReportColumns)}
	dataNames := review.DataNames(runs)
	for _, alike := range alikeRuns(runs, labelMap) {
		names := alike[0].RealLabels()
		g := &group{Title: fmt.Sprintf("%s · %s", short(dataNames[slices.Index(runs, alike[0])]), short(strings.Join(names, ", ")))}
		var unlike []string
		for i, title := range review.Titles(alike) {
			row := labelRow{Label: title, Rows: alike[i].SelectedRows}
			for _, c := range t.Columns {
				row.Metrics = append(row.Metrics, alike[i].Metric(c.Metric, ""))
			}
			g.Rows = append(g.Rows, row)
			unlike = append(unlike, alike[i].Unlike(alike[0])...)
		}
		slices.Sort(unlike)
		if len(unlike) > 0 {
			g.Caveat = "These differ in " + strings.Join(slices.Compact(unlike), ", ")
		}
		t.Groups = append(t.Groups, g)
	}
	return t
}

func (c *comparison) addTransfer(r *review.Run) {
	title := "By reduction"
	if method := r.Setting("source_method"); method != "reduction" {
		title = "By substitution (" + method + ")"
	}
	if r.Tags["dataset"] != "" {
		title += ", on " + short(r.Tags["dataset"])
	}
	i := slices.IndexFunc(c.Transfers, func(m *matrix) bool { return m.Title == title })
	if i < 0 {
		i = len(c.Transfers)
		c.Transfers = append(c.Transfers, &matrix{Title: title})
	}
	m := c.Transfers[i]
	row := matrixRow{r.ModelName(), map[string]*schemas.Metric{}}
	for _, rate := range r.Overall("transfer_rate") {
		if rate.Value != nil {
			row.Rates[*rate.Model] = &rate
			if !slices.Contains(m.To, *rate.Model) {
				m.To = append(m.To, *rate.Model)
			}
		}
	}
	m.Rows = append(m.Rows, row)
}
