package fmath

import (
	"cmp"
	"slices"
)

// Largest gives the indexes of the n largest values, largest first. The earlier of two equals wins.
func Largest[T cmp.Ordered](values []T, n int) []int {
	best := make([]int, 0, min(n, len(values))+1)
	for i, v := range values {
		if len(best) == n && (n == 0 || v <= values[best[n-1]]) {
			continue
		}
		at := len(best)
		for at > 0 && values[best[at-1]] < v {
			at--
		}
		best = slices.Insert(best, at, i)[:min(n, len(best)+1)]
	}
	return best
}
