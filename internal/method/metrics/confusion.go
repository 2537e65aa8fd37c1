package metrics

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

const predictedAs = "predicted as "

// CountPrediction adds to the confusion matrix. Either label may be null.
func (t Tally) CountPrediction(label, predicted *string) {
	if predicted == nil {
		return
	}
	t.at("", predictedAs+*predicted).N++
	if label != nil {
		t.at(*label, predictedAs+*predicted).N++
	}
}

// OnlyPrediction is the label that every row was given, and their number. That is 0 if they were given several.
func (t Tally) OnlyPrediction() (label string, rows int64) {
	for name, total := range t[""] {
		predicted, isPrediction := strings.CutPrefix(name, predictedAs)
		switch {
		case !isPrediction:
		case rows > 0:
			return "", 0
		default:
			label, rows = predicted, total.N
		}
	}
	return label, rows
}

// Accuracy is 0 if no row has a gold label.
func (t Tally) Accuracy() float64 {
	total := t.at("", "accuracy")
	return total.Sum / float64(max(1, total.N))
}

// Permutation gives each gold label the model's label that it seems to mean, and the accuracy
// with that renaming. It is nil unless that is well above the present one, by more than chance.
func (t Tally) Permutation(labels []string) (renamed map[string]string, accuracy float64) {
	type cell struct {
		gold, predicted string
		n               int64
	}
	var cells []cell
	var all, right, better int64
	for _, gold := range labels {
		for name, total := range t[gold] {
			if predicted, ok := strings.CutPrefix(name, predictedAs); ok {
				if cells, all = append(cells, cell{gold, predicted, total.N}), all+total.N; gold == predicted {
					right += total.N
				}
			}
		}
	}
	slices.SortFunc(cells, func(a, b cell) int {
		return cmp.Or(cmp.Compare(b.n, a.n), cmp.Compare(a.gold, b.gold), cmp.Compare(a.predicted, b.predicted))
	})
	renamed, taken := map[string]string{}, map[string]bool{}
	for _, c := range cells {
		if renamed[c.gold] == "" && !taken[c.predicted] && slices.Contains(labels, c.predicted) {
			renamed[c.gold], taken[c.predicted], better = c.predicted, true, better+c.n
		}
	}
	gain := float64(better - right)
	// One label for every row shows no order.
	if len(renamed) < 2 || 2*better <= all || gain < 0.2*float64(all) || gain < 3*math.Sqrt(float64(better+right)) {
		return nil, 0
	}
	// What is left keeps its name if it can.
	for _, gold := range labels {
		if renamed[gold] == "" && !taken[gold] {
			renamed[gold], taken[gold] = gold, true
		}
	}
	for _, gold := range labels {
		if renamed[gold] == "" {
			free := labels[slices.IndexFunc(labels, func(label string) bool { return !taken[label] })]
			renamed[gold], taken[free] = free, true
		}
	}
	return renamed, float64(better) / float64(all)
}
