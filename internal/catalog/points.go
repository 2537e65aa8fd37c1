package catalog

import (
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// Aims are the figures for which a threshold is wanted. With none, some usual ones are taken.
type Aims struct{ Recall, FalseAlarms []float64 }

// A Point is the threshold that meets an aim at the least cost, on the rows that were measured.
type Point struct {
	// Aim is recall or false_positive_rate.
	Aim    string  `json:"aim"`
	Wanted float64 `json:"wanted"`
	// At is nil if no threshold meets it.
	At *schemas.Threshold `json:"at"`
	// Sure is the nearest one whose whole interval meets it, if any does.
	Sure  *float64 `json:"sure_threshold"`
	Label string   `json:"label"`
}

// Points are for each label in focus or, if an aim was given to a model of two that has none, for the second.
func (r *Facts) Points(aims Aims) (points []Point) {
	labels, isAsked := r.Focus(), len(aims.Recall)+len(aims.FalseAlarms) > 0
	if labels == nil && isAsked && len(r.Labels) == 2 {
		labels = r.Labels[1:]
	}
	if !isAsked {
		aims = Aims{[]float64{0.8, 0.9, 0.95}, []float64{0.001, 0.01}}
	}
	for _, label := range labels {
		cuts := r.cuts(label)
		for _, wanted := range aims.Recall {
			if len(cuts) > 0 && cuts[0].Recall != nil {
				points = append(points, forRecall(label, cuts, wanted))
			}
		}
		for _, wanted := range aims.FalseAlarms {
			if len(cuts) > 0 && cuts[0].FalsePositiveRate != nil {
				points = append(points, forFalseAlarms(label, cuts, wanted))
			}
		}
	}
	return points
}

// cuts are a label's rows of the table thresholds, the lowest first. Those of "" are floors on confidence.
// A label has none under a floor, which its rows there take no account of.
func (r *Facts) cuts(label string) []schemas.Threshold {
	if label != "" && r.Floor != "" {
		return nil
	}
	return slices.DeleteFunc(smallRows[schemas.Threshold](r, Thresholds), func(t schemas.Threshold) bool { return optional.Value(t.Label) != label })
}

const rounding = 1e-9

func forRecall(label string, cuts []schemas.Threshold, wanted float64) Point {
	p := Point{Aim: "recall", Wanted: wanted, Label: label}
	for _, t := range cuts {
		if *t.Recall >= wanted-rounding {
			p.At = &t
		}
		if *t.RecallLow >= wanted {
			p.Sure = &t.Threshold
		}
	}
	return p
}

func forFalseAlarms(label string, cuts []schemas.Threshold, wanted float64) Point {
	p := Point{Aim: "false_positive_rate", Wanted: wanted, Label: label}
	for _, t := range slices.Backward(cuts) {
		if *t.FalsePositiveRate <= wanted+rounding {
			p.At = &t
		}
		if *t.FalsePositiveRateHigh <= wanted {
			p.Sure = &t.Threshold
		}
	}
	return p
}

// otherThreshold is a sentence on the nearest that would halve a label's misses, or else its false alarms. It is empty if none would.
func (r *Facts) otherThreshold(label string, ofMisses bool) string {
	cuts := r.cuts(label)
	recall, alarms := r.Metric("recall", label).Value, r.Metric("false_positive_rate", label).Value
	if len(cuts) == 0 || recall == nil || alarms == nil || cuts[0].Recall == nil || cuts[0].FalsePositiveRate == nil {
		return ""
	}
	at := forFalseAlarms(label, cuts, *alarms/2).At
	if ofMisses {
		at = forRecall(label, cuts, (1+*recall)/2).At
	}
	if at == nil || at.Precision == nil {
		return ""
	}
	return fmt.Sprintf(" A threshold of %v would give a recall of %s and a precision of %s, with false alarms on %s of the other rows.",
		at.Threshold, say.Percent(*at.Recall), say.Percent(*at.Precision), say.Percent(*at.FalsePositiveRate))
}
