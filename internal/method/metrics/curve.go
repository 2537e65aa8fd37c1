package metrics

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/drivel-go/drivel/schemas"
)

// The sides that a row may be on, for a Curve.
const (
	// Yes and No say whether it has the label or, for confidence, whether the model is right.
	Yes = iota
	No
	// Unknown has no gold label.
	Unknown
	// Outside has one that the model lacks. Only a curve of confidence tells it from No.
	Outside
	sideCount
)

// A Curve is a sketch of some rows' scores, from which any threshold's figures follow. It merges, and its size is bounded.
// Each different score has a bin of its own until there are too many. Then neighbours are joined, but never across a hundredth.
type Curve struct {
	// IsProbability says that the scores lie in 0..1. Most is the number of bins.
	IsProbability bool
	Most          int
	// Sides are all the rows, including any that are too faint for a bin.
	Sides [sideCount]Mass
	// Dropped counts the low bits of a score's place that its bin does not go by.
	Dropped uint
	Bins    bins
}

// NewCurve is one of so many, which share a bound on their bins.
func NewCurve(isProbability bool, among int) *Curve {
	return &Curve{IsProbability: isProbability, Most: min(1<<13, max(1<<11, 1<<18/among)), Bins: bins{}}
}

// faint is a probability that no threshold lies under.
const faint = 1e-4

// Add takes a row.
func (c *Curve) Add(score float64, side int, row Mass) {
	c.Sides[side] = c.Sides[side].Plus(row)
	if side == Unknown && c.IsProbability && score < faint {
		return
	}
	key := c.keyOf(score)
	b := c.Bins[key]
	if b == nil {
		b = &Bin{Low: score, High: score}
		b.Weights[side] = row.Weight
		c.Bins[key] = b
		c.fit()
		return
	}
	b.Low = min(b.Low, score)
	b.High = max(b.High, score)
	b.Weights[side] += row.Weight
}

// keyOf rises with the score. A probability's has its hundredth, and then its place, which is finest near 1 and coarsest where few thresholds lie.
func (c *Curve) keyOf(score float64) uint64 {
	bitsOf := func(x float64) uint64 { return uint64(math.Float32bits(float32(x))) }
	if !c.IsProbability {
		const zero = 1 << 31
		if score < 0 {
			return (zero - bitsOf(-score)) >> c.Dropped
		}
		return (zero + bitsOf(math.Abs(score))) >> c.Dropped
	}
	hundredth := uint64(score * 100)
	if score > float64(hundredth)/100 {
		hundredth++
	}
	const small, coarser = 1.0 / 64, 4
	place := bitsOf(score)
	switch {
	case score > 0.5:
		place = 2*bitsOf(0.5) - bitsOf(max(0, 1-score))
	case score < small:
		place = bitsOf(small) - (bitsOf(small)-place)>>coarser
	}
	return hundredth<<32 | place>>c.Dropped
}

func (c *Curve) fit() {
	for len(c.Bins) > c.Most {
		c.Dropped++
		c.rebin(slices.Collect(maps.Values(c.Bins))) // at most two join, so their order does not matter
	}
}

func (c *Curve) rebin(all []*Bin) {
	c.Bins = make(bins, len(all))
	for _, from := range all {
		key := c.keyOf(from.High)
		to := c.Bins[key]
		if to == nil {
			c.Bins[key] = from
			continue
		}
		to.Low = min(to.Low, from.Low)
		to.High = max(to.High, from.High)
		for side, weight := range from.Weights {
			to.Weights[side] += weight
		}
	}
}

// Merge takes over the bins of another.
func (c *Curve) Merge(other *Curve) {
	for side, rows := range other.Sides {
		c.Sides[side] = c.Sides[side].Plus(rows)
	}
	c.Dropped = max(c.Dropped, other.Dropped)
	c.rebin(append(c.descending(), other.descending()...))
	c.fit()
}

func (c *Curve) descending() []*Bin {
	bins := slices.Collect(maps.Values(c.Bins))
	slices.SortFunc(bins, func(a, b *Bin) int { return cmp.Compare(b.High, a.High) })
	return bins
}

// Areas are the AUROC, with DeLong's interval, and the average precision. Rows in one bin count as tied.
func (c *Curve) Areas() (auroc, averagePrecision schemas.Metric) {
	yes, no := c.Sides[Yes], c.Sides[No]
	auroc.N = yes.N + no.N
	averagePrecision.N = auroc.N
	if yes.N == 0 {
		return auroc, averagePrecision
	}
	var yesAbove, noAbove, area, precision, yesSquares, noSquares float64
	for _, b := range c.descending() {
		// Of the other side, so large a share is ranked as it should be against a row here.
		ofYes, ofNo := 1-(noAbove+b.Weights[No]/2)/no.Weight, (yesAbove+b.Weights[Yes]/2)/yes.Weight
		yesAbove += b.Weights[Yes]
		noAbove += b.Weights[No]
		area += float64(b.Weights[Yes] * ofYes)
		yesSquares += float64(b.Weights[Yes] * ofYes * ofYes)
		noSquares += float64(b.Weights[No] * ofNo * ofNo)
		if b.Weights[Yes] > 0 {
			precision += float64(b.Weights[Yes]*yesAbove) / (yesAbove + noAbove)
		}
	}
	averagePrecision.Value = new(min(1, precision/yes.Weight))
	averagePrecision.Low, averagePrecision.High = pointers(wilson(*averagePrecision.Value, yes.SizeAmong(yes.Plus(no)), normal95))
	if no.N == 0 {
		return auroc, averagePrecision
	}
	area = max(0, min(1, area/yes.Weight))
	variance := (yesSquares/yes.Weight-float64(area*area))/yes.Size() + (noSquares/no.Weight-float64(area*area))/no.Size()
	auroc.Value = &area
	auroc.Low, auroc.High = pointers(wilson(area, effectiveSize(area, variance, min(yes.Size(), no.Size())), normal95))
	return auroc, averagePrecision
}

// A Cut is a threshold, and the weight of each side's rows that lie above it.
type Cut struct {
	Threshold float64
	Above     [sideCount]float64
}

// Cuts has the lowest first. They lie at every hundredth of a probability, and wherever recall, false alarms or the share of rows pass a round figure.
func (c *Curve) Cuts() (cuts []Cut) {
	bins := c.descending()
	var above [sideCount]float64
	hundredth := 0
	if c.IsProbability {
		hundredth = 99
	}
	for i, b := range bins {
		for ; hundredth > 0 && b.Low <= float64(hundredth)/100; hundredth-- {
			cuts = append(cuts, Cut{float64(hundredth) / 100, above})
		}
		before := above
		for side, weight := range b.Weights {
			above[side] += weight
		}
		reachesRecall, passesAlarms, passesShare := c.passes(before, above)
		if passesAlarms && i > 0 {
			cuts = append(cuts, Cut{between(b.High, bins[i-1].Low), before})
		}
		if (reachesRecall || passesShare) && i+1 < len(bins) {
			cuts = append(cuts, Cut{between(bins[i+1].High, b.Low), above})
		}
	}
	for ; hundredth > 0; hundredth-- {
		cuts = append(cuts, Cut{float64(hundredth) / 100, above})
	}
	slices.SortStableFunc(cuts, func(a, b Cut) int { return cmp.Compare(a.Threshold, b.Threshold) })
	return slices.CompactFunc(cuts, func(a, b Cut) bool { return a.Threshold == b.Threshold })
}

var (
	roundRecalls = []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.825, 0.85, 0.875, 0.9, 0.91, 0.92, 0.93, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99, 0.995, 0.999, 1}
	roundAlarms  = []float64{0, 0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.003, 0.005, 0.0075, 0.01, 0.015, 0.02, 0.03, 0.04, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5}
)

// passes says which round figures lie between two cuts.
func (c *Curve) passes(before, after [sideCount]float64) (recall, alarms, share bool) {
	const rounding, steps = 1e-9, 20
	yes, no := c.Sides[Yes].Weight, c.Sides[No].Weight
	recall = after[Yes] > before[Yes] && slices.ContainsFunc(roundRecalls, func(r float64) bool { return before[Yes]/yes < r-rounding && after[Yes]/yes >= r-rounding })
	alarms = after[No] > before[No] && slices.ContainsFunc(roundAlarms, func(r float64) bool { return before[No]/no <= r+rounding && after[No]/no > r+rounding })
	all := c.All().Weight
	return recall, alarms, int(steps*Sum(before[:])/all) != int(steps*Sum(after[:])/all)
}

// All are its rows.
func (c *Curve) All() (all Mass) {
	for _, rows := range c.Sides {
		all = all.Plus(rows)
	}
	return all
}

// Sum adds in order.
func Sum(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum
}

// between is the number with the fewest digits that lies strictly between two scores, or else the lower.
func between(low, high float64) float64 {
	for digits := 1; digits <= 17; digits++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(low/2+high/2, 'g', digits, 64), 64) // it is a number
		if low < short && short < high {
			return short
		}
	}
	return low
}
