// Package metrics adds observations up, into estimates with intervals.
package metrics

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// A Tally holds running totals by label, then by metric. The label "" is all
// rows. Tallies of a table's parts travel as JSON and are merged in order.
type Tally map[string]map[string]*total

type total struct {
	N int64
	// Count is the plain sum of the values. The other sums are weighted.
	Count, Weight, WeightSquares float64
	Sum, Squares                 float64
	Histogram                    histogram `json:",omitempty"`

	// The denominators of a ratio: their sum, their squares, and their products with the numerators.
	Whole, WholeSquares, Products float64
}

// An Estimator says how a metric's value and interval are found.
type Estimator int

// The estimators.
const (
	Count    Estimator = iota // rows, out of N; no interval
	Total                     // a count that belongs to no label
	Rate                      // a share of rows
	Share                     // a rate that belongs to no label
	Fraction                  // a mean of values in 0..1
	Amount                    // a mean of positive values
	Cosine                    // a mean of values in -1..1
	Ratio                     // a weighted share, whose observations are clusters
	AUROC                     // a ranking of two histograms
	Mean                      // a mean of any values
)

// IsCount reports whether it counts things, and so has no interval.
func (e Estimator) IsCount() bool { return e == Count || e == Total }

// IsPercentage reports whether its value is a share of some whole.
func (e Estimator) IsPercentage() bool { return e == Rate || e == Share || e == Fraction || e == Ratio }

// IsShare reports whether its value lies in 0..1.
func (e Estimator) IsShare() bool { return e.IsPercentage() || e == AUROC }

const ofModel = " of "

// totalName is what a metric is tallied under.
func totalName(metric, model string) string {
	if model == "" {
		return metric
	}
	return metric + ofModel + model
}

func (t Tally) at(label, metric string) *total {
	if known := t[label][metric]; known != nil {
		return known
	}
	if t[label] == nil {
		t[strings.Clone(label)] = map[string]*total{} // or it would keep its row's whole chunk
	}
	t[label][metric] = new(total)
	return t[label][metric]
}

// Merge adds other to t.
func (t Tally) Merge(other Tally) {
	for label, totals := range other {
		for metric, from := range totals {
			to := t.at(label, metric)
			to.N += from.N
			to.Count += from.Count
			to.Weight += from.Weight
			to.WeightSquares += from.WeightSquares
			to.Sum += from.Sum
			to.Squares += from.Squares
			to.Whole += from.Whole
			to.WholeSquares += from.WholeSquares
			to.Products += from.Products
			to.Histogram.merge(from.Histogram)
		}
	}
}

// Models names, in order, those for which a metric was observed.
func (t Tally) Models(metric string) (models []string) {
	for _, name := range slices.Sorted(maps.Keys(t[""])) {
		if model, ok := strings.CutPrefix(name, metric+ofModel); ok {
			models = append(models, model)
		}
	}
	return models
}

// Estimate gives a metric for all rows, then for each label that occurs. model is empty unless the run has several.
func (t Tally) Estimate(metric, model string, e Estimator) (rows []schemas.Metric) {
	labels := []string{""}
	if e != Total && e != Share {
		labels = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(labels, maps.Keys(t)))))
	}
	for _, label := range labels {
		m := t.at(label, totalName(metric, model)).estimate(e)
		m.Metric = metric
		m.Label = optional.OrNull(label)
		m.Model = optional.OrNull(model)
		rows = append(rows, m)
	}
	return rows
}

func (t *total) estimate(k Estimator) schemas.Metric {
	m, n := schemas.Metric{N: t.N}, t.size()
	switch {
	case k == Count, k == Total:
		m.Value = &t.Count
		return m
	case t.N == 0:
		return m
	case k == AUROC:
		area, variance := t.Histogram.area(n)
		m.Value = &area
		m.Low, m.High = pointers(wilson(area, effectiveSize(area, variance, n), normal95))
		return m
	}
	mean := t.Sum / t.Weight
	variance := max(0, t.Squares-float64(t.Sum*mean)) / t.Weight / (n - 1)
	if k == Ratio {
		mean, variance = t.ratio()
	}
	m.Value = &mean
	switch {
	case k == Rate, k == Share:
		m.Low, m.High = pointers(wilson(mean, n, normal95))
	case n < 1.5:
	case k == Fraction, k == Ratio:
		m.Low, m.High = pointers(fractionInterval(mean, variance, n))
	case k == Mean:
		m.Low, m.High = pointers(meanInterval(mean, variance, n, math.Inf(-1), math.Inf(1)))
	case k == Cosine:
		m.Low, m.High = pointers(meanInterval(mean, variance, n, -1, 1))
	default:
		m.Low, m.High = pointers(meanInterval(mean, variance, n, 0, math.Inf(1)))
	}
	return m
}

func pointers(low, high float64) (_, _ *float64) { return &low, &high }
