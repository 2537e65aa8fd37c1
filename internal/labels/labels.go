// Package labels lines up the labels of two models.
package labels

import (
	"maps"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
)

// Rubbish is the usual name of a label that a model was taught to give to nonsense.
const Rubbish = "rubbish"

// Index finds a name exactly or, failing that, in any case. It is -1 if there is none.
func Index(labels []string, name string) int {
	if i := slices.Index(labels, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(labels, func(label string) bool { return strings.EqualFold(label, name) })
}

// Match gives each label of from its own one among to. Pairs in same count first,
// in either direction, and then equal names. Order never counts: two models'
// first labels need have nothing in common.
func Match(from, to []string, same map[string]string) (map[string]string, error) {
	matched, taken := map[string]string{}, map[int]bool{}
	keys := slices.Sorted(maps.Keys(same))
	for _, label := range from {
		var names, backwards []string
		for _, key := range keys {
			if strings.EqualFold(key, label) {
				names = append(names, same[key])
			} else if strings.EqualFold(same[key], label) {
				backwards = append(backwards, key)
			}
		}
		names = slices.Concat(names, backwards, []string{label})
		found := slices.IndexFunc(names, func(name string) bool { return Index(to, name) >= 0 })
		if found < 0 || taken[Index(to, names[found])] {
			err := fault.Invalid("its labels are %q, and none of them is known to mean %q; pair the names with --label-map %s=NAME,…", to, label, label)
			return nil, fault.InFlag("label-map", err)
		}
		i := Index(to, names[found])
		matched[label], taken[i] = to[i], true
	}
	return matched, nil
}
