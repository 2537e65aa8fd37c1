package models

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
)

// A scoredHead is that of a back end which gives a score for each label, and no logits, as an endpoint and Python do.
type scoredHead struct {
	head
	// raw says that the scores are logits or margins, and not probabilities.
	raw bool
	// ordered says that the model gave the order of its labels.
	ordered bool
	// isSettled says that the model or the user has said whether it is multi-label.
	// If not, it is held to probabilities that sum to 1, unless its first answers prove otherwise.
	isSettled bool
	// maySumToLess says that some of the model's probability goes to no label.
	maySumToLess bool
}

// firstTexts are asked about, to learn a scoredHead.
var firstTexts = []Input{{Text: "This is a test."}, {Text: "What a wonderful day!"}, {Text: "This is awful and I hate it."}}

// learnLabels takes the named scores of one more text.
func (h *scoredHead) learnLabels(scores map[string]float64) error {
	labels := slices.SortedFunc(maps.Keys(scores), byNumberOrName)
	if h.labels == nil {
		h.labels = labels
	}
	if _, err := h.row(scores); err != nil || len(labels) == 0 {
		return fault.Invalid("it scored %q for one text and %q for another; it must score every label each time", h.labels, labels)
	}
	return nil
}

// learnSum takes the scores of one more text. Only sigmoids give probabilities that do not sum to 1.
func (h *scoredHead) learnSum(row []float64) {
	if len(row) == 1 || !h.isSettled && !h.raw && !sumsToOne(row) {
		h.sigmoid = true
	}
}

// row puts named scores in the labels' order.
func (h scoredHead) row(scores map[string]float64) ([]float64, error) {
	var row []float64
	for _, label := range h.labels {
		if score, isScored := scores[label]; isScored {
			row = append(row, score)
		}
	}
	if len(row) != len(h.labels) || len(row) != len(scores) {
		return nil, fmt.Errorf("the model scored %q, but its labels are %q", slices.Sorted(maps.Keys(scores)), h.labels)
	}
	return row, nil
}

// takeOnlyLabels is for a model that gives no scores.
func (h *scoredHead) takeOnlyLabels(spec Spec) error {
	h.margins = true
	h.onlyLabels = true
	h.raw = true
	if spec.Options[OptionThreshold] != "" {
		return fault.Flag("threshold", "needs scores, but the model gives only labels")
	}
	return nil
}

// checkWhole refuses what may be only the top label of each answer.
func (h scoredHead) checkWhole(spec Spec) error {
	mayBeTopOnly := len(h.labels) == 1 && !h.ordered && !h.regression
	if mayBeTopOnly && spec.Options[OptionTargetLabel] == "" {
		return fault.Invalid("it scores only %q; make it score every label or, if that is a sigmoid's only one, name it with --target-label", h.labels[0])
	}
	return nil
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// sumsToOne allows for scores that were each rounded to a few decimals.
func sumsToOne(scores []float64) bool {
	off := math.Abs(sum(scores) - 1)
	if off <= 0.02 {
		return true
	}
	return slices.ContainsFunc([]float64{1e-4, 1e-3, 1e-2}, func(unit float64) bool {
		isUnrounded := func(p float64) bool { return math.Abs(math.Remainder(p, unit)) > 1e-7 }
		return off <= float64(len(scores))*unit/2 && !slices.ContainsFunc(scores, isUnrounded)
	})
}

const digits = "0123456789"

// byNumberOrName puts LABEL_2 before LABEL_10.
func byNumberOrName(a, b string) int {
	return cmp.Or(cmp.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

func (h scoredHead) describe(p Profile) Profile {
	// Name order is the usual order only for numbered names, for sentiment, and for booleans.
	numbered := !slices.ContainsFunc(h.labels, func(label string) bool { return strings.TrimRight(label, digits) == label })
	isUsualPair := slices.Contains([]string{"negative,positive", "false,true"}, strings.ToLower(strings.Join(h.labels, ",")))
	p = h.head.describe(p)
	p.Unnumbered = !h.ordered && !numbered && !isUsualPair
	return p
}

// leastProbability stands for 0 under a logarithm.
const leastProbability = 1e-30

// output makes an answer of scores in the labels' order. Its error is for a model that has been misread, and not just this text.
func (h scoredHead) output(row []float64) (Output, error) {
	o := Output{Logits: make([]float32, len(row))}
	if h.raw {
		for i, score := range row {
			o.Logits[i] = float32(score)
		}
		return o, nil
	}
	const rounding = 0.01
	o.Given = make([]float64, len(row))
	for i, p := range row {
		if p < -rounding || p > 1+rounding {
			return Output{Err: fmt.Errorf("the model gave %q the score %v, which is no probability; apply a softmax to logits, or give --head margins", h.labels[i], p)}, nil
		}
		o.Given[i] = min(max(p, 0), 1)
		logit := fmath.Log(max(p, leastProbability))
		if h.sigmoid {
			logit -= fmath.Log(max(1-p, leastProbability))
		}
		o.Logits[i] = float32(logit)
	}
	switch {
	case h.sigmoid, h.maySumToLess, sumsToOne(row):
		return o, nil
	case h.isSettled:
		return Output{Err: errors.New("the model's probabilities do not sum to 1")}, nil
	}
	return Output{}, fault.InFlag("head", fault.Invalid("the model's probabilities sum to 1 for some texts, and to %.3g for another; "+
		"give --head sigmoid if it is multi-label, or --head softmax to make such answers errors", sum(row)))
}
