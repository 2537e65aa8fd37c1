package metrics

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// A Mass is some rows, with their weights.
type Mass struct {
	N int64
	// Weight is the sum of the rows' weights, and Squares that of their squares.
	Weight, Squares float64
}

// MassOf is that of one row. A weight of 0 stands for 1.
func MassOf(weight float64) Mass {
	weight = cmp.Or(weight, 1)
	return Mass{1, weight, float64(weight * weight)}
}

// Plain is the mass of rows that have no weights.
func Plain(n int64) Mass { return Mass{n, float64(n), float64(n)} }

// Plus has the rows of both.
func (m Mass) Plus(other Mass) Mass {
	return Mass{m.N + other.N, m.Weight + other.Weight, m.Squares + other.Squares}
}

// Less leaves out some of its own rows.
func (m Mass) Less(some Mass) Mass {
	if some.N >= m.N {
		return Mass{}
	}
	return Mass{m.N - some.N, m.Weight - some.Weight, m.Squares - some.Squares}
}

// Size is the number of rows of equal weight that would say as much: Kish's effective sample size.
func (m Mass) Size() float64 {
	if m.N == 0 {
		return 0
	}
	return min(float64(m.N), m.Weight*m.Weight/m.Squares)
}

// SizeAmong is Size for rows that were picked out of all by how they came out. They may be light, where
// heavy ones could have been among them and by chance are not. So they count as if they weighed what all do.
func (m Mass) SizeAmong(all Mass) float64 {
	if m.N == 0 {
		return 0
	}
	return min(m.Size(), m.Weight*all.Weight/all.Squares)
}

// ShareOf gives its weight's share of a whole that has it, with Wilson's 95% interval at an effective size.
func (m Mass) ShareOf(whole Mass, size float64) schemas.Metric {
	share := schemas.Metric{N: whole.N}
	if whole.N > 0 {
		share.Value = new(min(1, m.Weight/whole.Weight))
		share.Low, share.High = pointers(wilson(*share.Value, size, normal95))
	}
	return share
}

// A Confusion is the rows that have one gold label, which may be empty, and were given one label.
type Confusion struct {
	Gold, Predicted string
	Mass
}

// ofLabel is the rows that bear on one label.
type ofLabel struct {
	// given are all that got it. The others have gold labels: its own, or it as the model's, or both.
	given, gold, predicted, right Mass
}

// OfConfusions gives the metrics that follow from them, as scikit-learn defines those. A label that no row has or gets has none, unless it is named.
// A row on which the model abstained is missed for its label, and is left out of the accuracy.
func OfConfusions(confusions []Confusion, named ...string) (all Summary) {
	var rows, labelled, answered, judged, right Mass
	byLabel := map[string]*ofLabel{}
	of := func(label string) *ofLabel {
		if byLabel[label] == nil {
			byLabel[label] = new(ofLabel)
		}
		return byLabel[label]
	}
	for _, label := range named {
		of(label)
	}
	addIf := func(holds bool, to *Mass, c Confusion) {
		if holds {
			*to = to.Plus(c.Mass)
		}
	}
	for _, c := range confusions {
		hasGold, isAnswered := c.Gold != "", c.Predicted != schemas.Abstained
		addIf(true, &rows, c)
		addIf(hasGold, &labelled, c)
		addIf(isAnswered, &answered, c)
		addIf(hasGold && isAnswered, &judged, c)
		addIf(c.Gold == c.Predicted, &right, c)
		addIf(true, &of(c.Predicted).given, c)
		addIf(true, &of(c.Gold).gold, c)
		addIf(hasGold, &of(c.Predicted).predicted, c)
		addIf(c.Gold == c.Predicted, &of(c.Gold).right, c)
	}
	delete(byLabel, "")
	delete(byLabel, schemas.Abstained)

	add := func(name, label string, m schemas.Metric) schemas.Metric {
		m.Metric = name
		m.Label = optional.OrNull(label)
		all = append(all, m)
		return m
	}
	var recalls, f1s []schemas.Metric
	for _, label := range slices.Sorted(maps.Keys(byLabel)) {
		l := byLabel[label]
		others, alarms := labelled.Less(l.gold), l.predicted.Less(l.right)
		add("precision", label, l.right.ShareOf(l.predicted, l.predicted.SizeAmong(labelled)))
		recalls = append(recalls, add("recall", label, l.right.ShareOf(l.gold, l.gold.Size())))
		f1s = append(f1s, add("f1", label, f1Of(l.right, l.gold.Plus(alarms), labelled)))
		add("false_positive_rate", label, alarms.ShareOf(others, others.Size()))
		add("label_rate", label, l.given.ShareOf(rows, rows.Size()))
	}
	add("accuracy", "", right.ShareOf(judged, judged.Size()))
	add("balanced_accuracy", "", meanOf(recalls, 1, labelled.N))
	// One mistake lowers the F1 of two labels.
	add("macro_f1", "", meanOf(f1s, 2, labelled.N))
	add("coverage", "", answered.ShareOf(rows, rows.Size()))
	return all
}

// f1Of takes the rows that have the label by gold or by the model. F1 is a function of the share of those that are right.
func f1Of(right, either, all Mass) schemas.Metric {
	m := right.ShareOf(either, either.SizeAmong(all))
	for _, share := range []*float64{m.Value, m.Low, m.High} {
		if share != nil {
			*share = 2 * *share / (1 + *share)
		}
	}
	return m
}

// meanOf leaves out the shares that are null. Its interval adds up theirs as variances add, each counted so many times.
func meanOf(shares []schemas.Metric, times float64, rows int64) schemas.Metric {
	var count, sum, below, above float64
	for _, m := range shares {
		if m.Value != nil {
			count++
			sum += *m.Value
			below += float64((*m.Value - *m.Low) * (*m.Value - *m.Low))
			above += float64((*m.High - *m.Value) * (*m.High - *m.Value))
		}
	}
	if count == 0 {
		return schemas.Metric{}
	}
	mean := sum / count
	return schemas.Metric{N: rows, Value: &mean, Low: new(max(0, mean-math.Sqrt(times*below)/count)), High: new(min(1, mean+math.Sqrt(times*above)/count))}
}
