package engine

import (
	"math"
	"slices"
	"testing"
)

func TestOnlyTablesWithTheSameBitsAreShared(t *testing.T) {
	first := shareTable(make([]float32, 100))
	if again := shareTable(slices.Clone(first)); &again[0] != &first[0] {
		t.Error("an equal table was not shared")
	}
	other := slices.Clone(first)
	other[99] = float32(math.Copysign(0, -1))
	if got := shareTable(other); &got[0] != &other[0] {
		t.Error("a different table was shared")
	}
}
