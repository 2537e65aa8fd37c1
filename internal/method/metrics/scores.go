package metrics

import (
	"maps"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// Scores are what a model's probabilities add up to. The zero value takes none, since it does not know which label each is for.
type Scores struct {
	// Labels are the model's, in the order of its probabilities. Scored is the one that a lone score speaks for, if there is one.
	Labels []string
	Scored string

	// ByLabel has a curve for each label that has scores, and Confidence one for the label that was likeliest.
	ByLabel    map[string]*Curve
	Confidence *Curve
	// Tenths are those of confidence. Each has the weight of its labelled rows, and the weighted sum of how far their confidence exceeds their being right.
	Tenths [10]struct{ Weight, Excess float64 }
	curves []*Curve
}

// Add takes a row. likeliest is the label that the model gave, or would have if it had not abstained.
func (s *Scores) Add(p *schemas.Prediction, likeliest string) {
	if len(s.Labels) == 0 {
		return
	}
	row, gold := MassOf(optional.Value(p.Weight)), optional.Value(p.Label)
	sideFor := func(label string) int {
		switch gold {
		case "":
			return Unknown
		case label:
			return Yes
		}
		return No
	}
	if p.Score != nil {
		for _, label := range s.Labels {
			if label == s.Scored {
				s.curveOf(label, false).Add(*p.Score, sideFor(label), row)
			} else if s.Scored != "" {
				s.curveOf(label, false).Add(-*p.Score, sideFor(label), row)
			}
		}
		return
	}
	for i := len(s.curves); i < len(s.Labels); i++ {
		s.curves = append(s.curves, s.curveOf(s.Labels[i], true))
	}
	for i, probability := range p.Probabilities[:min(len(p.Probabilities), len(s.curves))] {
		s.curves[i].Add(probability, sideFor(s.Labels[i]), row)
	}
	if p.Confidence == nil || p.Labels != nil {
		return
	}
	side := sideFor(likeliest)
	if side == No && s.ByLabel[gold] == nil {
		side = Outside
	}
	s.addConfidence(*p.Confidence, side, row)
}

func (s *Scores) curveOf(label string, isProbability bool) *Curve {
	if s.ByLabel == nil {
		s.ByLabel = map[string]*Curve{}
	}
	if s.ByLabel[label] == nil {
		s.ByLabel[label] = NewCurve(isProbability, len(s.Labels))
	}
	return s.ByLabel[label]
}

func (s *Scores) addConfidence(confidence float64, side int, row Mass) {
	if s.Confidence == nil {
		s.Confidence = NewCurve(true, 1)
	}
	// A row at the floor itself is answered, where one at a threshold does not get the label.
	s.Confidence.Add(math.Nextafter(confidence, 2), side, row)
	if side == Unknown {
		return
	}
	tenth := &s.Tenths[max(0, min(9, int(math.Ceil(10*confidence))-1))]
	tenth.Weight += row.Weight
	tenth.Excess += float64(row.Weight * confidence)
	if side == Yes {
		tenth.Excess -= row.Weight
	}
}

// Merge takes over the curves of another.
func (s *Scores) Merge(other *Scores) {
	if len(other.Labels) > 0 {
		s.Labels = other.Labels
	}
	for label, curve := range other.ByLabel {
		s.curveOf(label, curve.IsProbability).Merge(curve)
	}
	if s.Confidence == nil {
		s.Confidence = other.Confidence
	} else if other.Confidence != nil {
		s.Confidence.Merge(other.Confidence)
	}
	for i, tenth := range other.Tenths {
		s.Tenths[i].Weight += tenth.Weight
		s.Tenths[i].Excess += tenth.Excess
	}
}

// Metrics are each label's areas, and the error of calibration.
func (s *Scores) Metrics() (all Summary) {
	for _, label := range slices.Sorted(maps.Keys(s.ByLabel)) {
		auroc, precision := s.ByLabel[label].Areas()
		auroc.Metric, auroc.Label = "auroc", &label
		precision.Metric, precision.Label = "average_precision", &label
		all = append(all, auroc, precision)
	}
	calibration := schemas.Metric{Metric: "calibration_error"}
	if s.Confidence != nil {
		labelled := s.Confidence.All().Less(s.Confidence.Sides[Unknown])
		calibration.N = labelled.N
		for i := 0; labelled.N > 0 && i < len(s.Tenths); i++ {
			calibration.Value = new(optional.Value(calibration.Value) + math.Abs(s.Tenths[i].Excess)/labelled.Weight)
		}
	}
	return append(all, calibration)
}

// Thresholds are the rows of that table: each label's, and then those of the floor on confidence.
func (s *Scores) Thresholds() []schemas.Threshold {
	rows := []schemas.Threshold{}
	for _, label := range s.Labels {
		if c := s.ByLabel[label]; c != nil {
			for _, cut := range c.Cuts() {
				rows = append(rows, c.labelAbove(label, cut))
			}
		}
	}
	if c := s.Confidence; c != nil {
		for _, cut := range c.Cuts() {
			rows = append(rows, schemas.Threshold{
				Threshold: cut.Threshold, Accuracy: ratio(cut.Above[Yes], cut.Above[Yes]+cut.Above[No]+cut.Above[Outside]),
				Coverage: ratio(Sum(cut.Above[:]), c.All().Weight), OutOfScopeRate: ratio(cut.Above[Outside], c.Sides[Outside].Weight),
			})
		}
	}
	return rows
}

func (c *Curve) labelAbove(label string, cut Cut) schemas.Threshold {
	yes, no := c.Sides[Yes], c.Sides[No]
	recall, alarms := Mass{Weight: cut.Above[Yes]}.ShareOf(yes, yes.Size()), Mass{Weight: cut.Above[No]}.ShareOf(no, no.Size())
	return schemas.Threshold{
		Label: &label, Threshold: cut.Threshold,
		Precision: ratio(cut.Above[Yes], cut.Above[Yes]+cut.Above[No]), LabelRate: ratio(Sum(cut.Above[:]), c.All().Weight),
		Accuracy: ratio(cut.Above[Yes]+no.Weight-cut.Above[No], yes.Weight+no.Weight),
		Recall:   recall.Value, RecallLow: recall.Low, RecallHigh: recall.High,
		FalsePositiveRate: alarms.Value, FalsePositiveRateLow: alarms.Low, FalsePositiveRateHigh: alarms.High,
	}
}

// ratio is null if there is no whole.
func ratio(part, whole float64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(max(0, min(1, part/whole)))
}
