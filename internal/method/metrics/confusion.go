package metrics

import (
	"cmp"
	"math"
	"slices"
)

// Permutation gives each gold label the model's label that it seems to mean, and the accuracy
// with that renaming. It is nil unless that is well above the present one, by more than chance.
func Permutation(labels []string, confusions []Confusion) (renamed map[string]string, accuracy float64) {
	cells := slices.DeleteFunc(slices.Clone(confusions), func(c Confusion) bool { return !slices.Contains(labels, c.Gold) })
	var all, right, better int64
	for _, c := range cells {
		all += c.N
		if c.Gold == c.Predicted {
			right += c.N
		}
	}
	slices.SortFunc(cells, func(a, b Confusion) int {
		return cmp.Or(cmp.Compare(b.N, a.N), cmp.Compare(a.Gold, b.Gold), cmp.Compare(a.Predicted, b.Predicted))
	})
	renamed, taken := map[string]string{}, map[string]bool{}
	for _, c := range cells {
		if renamed[c.Gold] == "" && !taken[c.Predicted] && slices.Contains(labels, c.Predicted) {
			renamed[c.Gold], taken[c.Predicted], better = c.Predicted, true, better+c.N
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
