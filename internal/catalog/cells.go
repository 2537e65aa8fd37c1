package catalog

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// Brief is a metric's value to about three figures.
func Brief(metric string, v *float64) string {
	switch estimator := EstimatorOf(metric); {
	case v == nil:
		return "–"
	case estimator.IsCount():
		return humanize.Comma(int64(*v))
	case estimator.IsPercentage():
		return say.FinePercent(*v)
	case estimator == metrics.Amount:
		return humanize.FormatFloat("#,###.#", *v)
	}
	return fmt.Sprintf("%.3f", *v)
}

// Range is a metric's interval, or empty.
func Range(m schemas.Metric) string {
	if m.Low == nil {
		return ""
	}
	if between := say.Between(*m.Low, *m.High); EstimatorOf(m.Metric).IsPercentage() && strings.Contains(between, ".") {
		return between // as a sentence has it
	}
	return strings.TrimSuffix(Brief(m.Metric, m.Low), "%") + "–" + Brief(m.Metric, m.High)
}

// Cell has both.
func Cell(m schemas.Metric) string {
	if m.Low == nil {
		return Brief(m.Metric, m.Value)
	}
	return fmt.Sprintf("%s (%s)", Brief(m.Metric, m.Value), Range(m))
}

// AddColumns heads a listing's further figures, and explains them.
func (k *Kind) AddColumns(l *Listing, columns []Column) {
	for _, c := range columns {
		title := cmp.Or(c.Title, k.Metric(c.Metric).Title)
		l.Columns = append(l.Columns, title)
		l.Legend = append(l.Legend, Term{title, k.Metric(c.Metric).Meaning})
	}
}

// Measured leaves out the columns for which a summary has no value, overall or for any label.
func Measured(s metrics.Summary, columns []Column) []Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c Column) bool {
		return !slices.ContainsFunc(s, func(m schemas.Metric) bool { return m.Metric == c.Metric && m.Value != nil })
	})
}

// Yields reports whether a figure is to be taken from another kind's run alone, where an audit has both. That has more rows.
func (k *Kind) Yields(c Column, to *Kind) bool {
	return to.Authority > k.Authority && to.Metric(c.Metric).Name != "" && to.Metric(c.Metric).Title == k.Metric(c.Metric).Title
}

// LabelSizes gives the first metric that counts by label, for each label, the largest first.
func (k *Kind) LabelSizes(s metrics.Summary) (sizes []schemas.Metric) {
	at := slices.IndexFunc(k.Metrics, func(m Metric) bool { return m.Estimator == metrics.Count })
	for _, m := range s {
		if at >= 0 && m.Metric == k.Metrics[at].Name && m.Label != nil {
			sizes = append(sizes, m)
		}
	}
	slices.SortStableFunc(sizes, func(a, b schemas.Metric) int { return cmp.Compare(b.N, a.N) })
	return sizes
}

// byLabel gives each label a row. A run that has none gets one row for all.
func (r *Facts) byLabel(columns ...Column) Listing {
	columns = slices.DeleteFunc(Measured(r.Summary, columns), func(c Column) bool { return r.Kind.Yields(c, r.Main.Kind) })
	l := Listing{Title: "Each label", Columns: []string{"Label", "Rows"}, Names: 1}
	r.Kind.AddColumns(&l, columns)
	found := map[[2]string]schemas.Metric{}
	for _, m := range r.Summary {
		found[[2]string{m.Metric, optional.Value(m.Label)}] = m
	}
	add := func(label string, row Listed) {
		for _, c := range columns {
			row.Cells = append(row.Cells, Cell(found[[2]string{c.Metric, label}]))
		}
		l.Rows = append(l.Rows, row)
	}
	unseen := slices.Clone(r.Labels)
	for _, size := range r.Kind.LabelSizes(r.Summary) {
		row := Listed{Cells: []string{*size.Label, humanize.Comma(size.N)}, Labels: []string{*size.Label}}
		if r.Defaults[*size.Label] {
			row.Mark, row.IsWelcome = "default", true
		}
		add(*size.Label, row)
		unseen = slices.DeleteFunc(unseen, func(label string) bool { return label == *size.Label })
	}
	if len(l.Rows) == 0 {
		add("", Listed{Cells: []string{"All", humanize.Comma(r.SelectedRows)}})
	} else if len(unseen) > 0 {
		l.Note = "None of these rows has " + say.Series(say.Quotes(unseen), 10) + "."
	}
	return l
}

// nameOf is how a reader finds a row again.
func nameOf(s schemas.Source) string {
	if s.ID != nil {
		return "id " + *s.ID
	}
	return fmt.Sprint(s.RowIndex)
}

// sureness has a model's confidence or, failing that, its score.
func sureness(confidence, score *float64) string {
	if confidence == nil {
		return Brief("score", score)
	}
	return say.FinePercent(*confidence)
}

// fourPlaces keeps a page small.
func fourPlaces(v float64) float64 { return math.Round(1e4*v) / 1e4 }

// Bars gives the shares of some counts.
func Bars(name string, counts []int) Series {
	var sum int
	for _, n := range counts {
		sum += n
	}
	s := Series{Name: fmt.Sprintf("%s (%s)", name, humanize.Comma(int64(sum)))}
	for _, n := range counts {
		s.Shares = append(s.Shares, fourPlaces(float64(n)/float64(max(1, sum))))
	}
	return s
}
