package catalog

import "github.com/drivel-go/drivel/internal/method/metrics"

// A Metric is one figure of a summary.
type Metric struct {
	Name string
	// Estimator gives its value, its interval and its unit.
	Estimator metrics.Estimator
	// Title is what a reader calls it. One that has none is only stored.
	Title string
	// Meaning explains it in a report's legends, and in the manual's reference. It has no full stop at its end.
	Meaning string
	// Footnote, if set, is printed under a summary that has the metric. It may give nothing.
	Footnote func(value float64) string
	// Status marks a count of rows that met some fate, which Title completes, as in "3 with errors".
	// Unjudged says that such rows show nothing of the model.
	Status, Unjudged bool
	// Needs names a setting without which the metric is not tallied. One that IsDerived then comes from its kind's Derive.
	Needs     string
	IsDerived bool
	// RestsOn names a total. If that is 0, nothing was looked for, and this count is null.
	RestsOn string
	// IsOfALabel says that it has no value over all rows.
	IsOfALabel bool

	// Better is the way in which it improves, if it can be held against a baseline.
	Better Direction
	// OfMistakes says that its distance from the best is a rate of real mistakes. The gate holds that to its size, however small it is.
	OfMistakes bool
	// Instrument is the role of a further model that measures it. Runs with different ones are not compared on it.
	Instrument string
	// RestsOnWork has --min-rows count the kind's Work for it, and not its own input rows.
	RestsOnWork bool
}

// A Direction is the sign of a change for the better.
type Direction float64

// The directions.
const (
	Higher Direction = 1
	Lower  Direction = -1
)

// A Column is a metric in a table of runs or labels.
type Column struct {
	Metric string
	// Title is the metric's own by default.
	Title string
	// Meaning, if set, makes it a headline figure of the report.
	Meaning string
	// ForScores, if set, is its Meaning for a regression head.
	ForScores string
	// NoMerit says that a report calls no change of it better or worse, although the gate can be told to hold it.
	NoMerit bool
}

// Metric is zero if the kind has none of that name.
func (k *Kind) Metric(name string) Metric {
	for _, m := range k.Metrics {
		if m.Name == name {
			return m
		}
	}
	return Metric{}
}

// EstimatorOf needs no kind, since a name has one in all of them. Any other figure is an Amount.
func EstimatorOf(name string) metrics.Estimator {
	for _, k := range kinds {
		if m := k.Metric(name); m.Name != "" {
			return m.Estimator
		}
	}
	return metrics.Amount
}
