package models

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
)

// A scoredHead is that of a back end which gives each label's score by its name, as an endpoint and Python do.
type scoredHead struct {
	head
	// raw says that the scores are logits, and not probabilities.
	raw bool
	// ordered says that the model gave the order of its labels.
	ordered bool
}

// firstTexts are asked about, to learn a scoredHead.
var firstTexts = []Input{{Text: "This is a test."}, {Text: "What a wonderful day!"}, {Text: "This is awful and I hate it."}}

// learn takes the scores of one more text. They sum to 1 unless each label has a sigmoid.
func (h *scoredHead) learn(scores map[string]float64) error {
	labels := slices.SortedFunc(maps.Keys(scores), byNumberOrName)
	if h.labels == nil {
		h.labels = labels
	}
	if len(labels) == 0 || !h.hasLabelsOf(scores) {
		return fault.Invalid("it scored %q for one text and %q for another; it must score every label each time", h.labels, labels)
	}
	isSoftmax := h.raw || sumsToOne(slices.Sorted(maps.Values(scores)))
	h.sigmoid = h.sigmoid || len(labels) == 1 || !isSoftmax
	return nil
}

func (h scoredHead) hasLabelsOf(scores map[string]float64) bool {
	for _, label := range h.labels {
		if _, scored := scores[label]; !scored {
			return false
		}
	}
	return len(scores) == len(h.labels)
}

// checkWhole refuses what may be only the top label of each answer.
func (h scoredHead) checkWhole(spec Spec) error {
	mayBeTopOnly := len(h.labels) == 1 && !h.ordered && !h.regression
	if mayBeTopOnly && spec.Options[OptionTargetLabel] == "" {
		return fault.Invalid("it scores only %q; make it score every label or, if that is a sigmoid's only one, name it with --target-label", h.labels[0])
	}
	return nil
}

// sumsToOne allows for scores that were each rounded to a few decimals.
func sumsToOne(scores []float64) bool {
	var sum float64
	for _, p := range scores {
		sum += p
	}
	slack := 0.02
	for _, unit := range []float64{1e-4, 1e-3, 1e-2} {
		if !slices.ContainsFunc(scores, func(p float64) bool { return math.Abs(math.Remainder(p, unit)) > 1e-7 }) {
			slack = max(slack, float64(len(scores))*unit/2)
		}
	}
	return math.Abs(sum-1) <= slack
}

const digits = "0123456789"

// byNumberOrName puts LABEL_2 before LABEL_10.
func byNumberOrName(a, b string) int {
	return cmp.Or(cmp.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

func (h scoredHead) describe(p Profile) Profile {
	// Name order is the usual order only for numbered names, and for sentiment.
	numbered := !slices.ContainsFunc(h.labels, func(label string) bool { return strings.TrimRight(label, digits) == label })
	isSentiment := strings.EqualFold(strings.Join(h.labels, ","), "negative,positive")
	p = h.head.describe(p)
	p.Unnumbered = !h.ordered && !numbered && !isSentiment
	return p
}

func (h scoredHead) logits(scores map[string]float64) ([]float32, error) {
	const least = 1e-30 // a model may round a probability to 0
	if !h.hasLabelsOf(scores) {
		return nil, fmt.Errorf("the model scored %q, but its labels are %q", slices.Sorted(maps.Keys(scores)), h.labels)
	}
	logits := make([]float32, len(h.labels))
	for i, label := range h.labels {
		switch p := scores[label]; {
		case h.raw:
			logits[i] = float32(p)
		case h.sigmoid:
			logits[i] = float32(fmath.Log(max(p, least)) - fmath.Log(max(1-p, least)))
		default:
			logits[i] = float32(fmath.Log(max(p, least)))
		}
	}
	return logits, nil
}
