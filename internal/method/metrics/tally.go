// Package metrics turns a table's rows into the summary table.
package metrics

import (
	"maps"
	"math"
	"slices"

	"github.com/drivel-go/drivel/schemas"
)

// A Tally holds running totals by label, then by metric. The label "" is all
// rows. Tallies of a table's parts travel as JSON and are merged in order.
type Tally map[string]map[string]*total

type total struct {
	N            int64
	Sum, Squares float64
	Histogram    histogram `json:",omitempty"`

	// The denominators of a ratio: their sum, their squares, and their products with the numerators.
	Whole, WholeSquares, Products float64
}

// A kind says how a metric's interval is found.
type kind int

const (
	count    kind = iota // rows, out of N; no interval
	rate                 // a share of rows
	share                // a rate that belongs to no label
	fraction             // a mean of values in 0..1
	amount               // a mean of positive values
	cosine               // a mean of values in -1..1
	grand                // a count that belongs to no label
	ratio                // a weighted share, whose observations are clusters
	auroc                // a ranking of two histograms
)

// A Definition is one metric of the summary.
type Definition struct {
	name string
	kind kind
}

func (t Tally) at(label, metric string) *total {
	if t[label] == nil {
		t[label] = map[string]*total{}
	}
	if t[label][metric] == nil {
		t[label][metric] = new(total)
	}
	return t[label][metric]
}

// Merge adds other to t.
func (t Tally) Merge(other Tally) {
	for label, totals := range other {
		for metric, from := range totals {
			to := t.at(label, metric)
			to.N, to.Sum, to.Squares = to.N+from.N, to.Sum+from.Sum, to.Squares+from.Squares
			to.Whole, to.WholeSquares, to.Products = to.Whole+from.Whole, to.WholeSquares+from.WholeSquares, to.Products+from.Products
			to.Histogram.merge(from.Histogram)
		}
	}
}

// Summary gives each metric for all rows, then for each label that occurs.
func (t Tally) Summary(definitions []Definition) (rows []schemas.Metric) {
	t.at("", "rows")
	labels := slices.Sorted(maps.Keys(t))
	for _, d := range definitions {
		for _, label := range labels {
			if (d.kind == grand || d.kind == share) && label != "" {
				continue
			}
			m := t.at(label, d.name).estimate(d.kind)
			if m.Metric = d.name; label != "" {
				m.Label = &label
			}
			rows = append(rows, m)
		}
	}
	return rows
}

func (t *total) estimate(k kind) schemas.Metric {
	m, n := schemas.Metric{N: t.N}, float64(t.N)
	switch {
	case k == count, k == grand:
		m.Value = &t.Sum
		return m
	case t.N == 0:
		return m
	case k == auroc:
		area, variance := t.Histogram.area()
		m.Value = &area
		m.Low, m.High = pointers(wilson(area, effectiveSize(area, variance, n), normal95))
		return m
	}
	mean := t.Sum / n
	variance := max(0, t.Squares-float64(t.Sum*mean)) / (n - 1) / n
	if k == ratio {
		mean, variance = t.ratio()
	}
	m.Value = &mean
	switch {
	case k == rate, k == share:
		m.Low, m.High = pointers(wilson(mean, n, normal95))
	case t.N == 1:
	case k == fraction, k == ratio:
		m.Low, m.High = pointers(fractionInterval(mean, variance, n))
	case k == cosine:
		m.Low, m.High = pointers(meanInterval(mean, variance, n, -1, 1))
	default:
		m.Low, m.High = pointers(meanInterval(mean, variance, n, 0, math.Inf(1)))
	}
	return m
}

func pointers(low, high float64) (_, _ *float64) { return &low, &high }

var every = slices.Concat(Rubbish, Verified, Transfers)

func kindOf(metric string) kind {
	for _, d := range every {
		if d.name == metric {
			return d.kind
		}
	}
	return amount
}

// IsCount reports whether a metric counts things, and so has no interval.
func IsCount(metric string) bool { return kindOf(metric) == count || kindOf(metric) == grand }

// IsShare reports whether a metric lies in 0..1.
func IsShare(metric string) bool {
	return slices.Contains([]kind{rate, share, fraction, ratio, auroc}, kindOf(metric))
}
