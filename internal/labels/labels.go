// Package labels says when two values mean the same label: two spellings, a gold value and a model's class, or the labels of two models.
package labels

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
)

// Rubbish is the usual name of a label that a model was taught to give to nonsense.
const Rubbish = "rubbish"

// Canonical gives one spelling to 1, 1.0, 1,0 and " 1", and to a name in any case.
func Canonical(value string) string {
	value = strings.ToLower(strings.TrimSpace(value))
	if n, err := strconv.ParseFloat(strings.TrimSuffix(value, ",0"), 64); err == nil && n == math.Trunc(n) && math.Abs(n) < 1<<53 {
		return strconv.FormatInt(int64(n), 10)
	}
	return value
}

// Number is the whole number that a value spells, if any.
func Number(value string) (n int, ok bool) {
	n, err := strconv.Atoi(Canonical(value))
	return n, err == nil
}

// Index finds a name exactly or, failing that, the only label with its Canonical spelling. It is -1 if there is none.
func Index(labels []string, name string) int {
	if i := slices.Index(labels, name); i >= 0 {
		return i
	}
	name = Canonical(name)
	isSame := func(label string) bool { return Canonical(label) == name }
	i := slices.IndexFunc(labels, isSame)
	if slices.ContainsFunc(labels[i+1:], isSame) {
		return -1
	}
	return i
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
