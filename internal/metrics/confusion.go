package metrics

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

const predictedAs = "predicted as "

func (t Tally) confusion(label, predicted *string) {
	if label != nil && predicted != nil {
		t.at(*label, predictedAs+*predicted).N++
	}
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
	if 2*better <= all || gain < 0.2*float64(all) || gain < 3*math.Sqrt(float64(better+right)) {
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
