package models

import (
	"slices"
	"testing"
)

func TestRoundedScoresAreStillOneChoice(t *testing.T) {
	// 0.7 and 76 times 0.004, to two decimals.
	if rounded := append(slices.Repeat([]float64{0}, 76), 0.7); !sumsToOne(rounded) {
		t.Error("a softmax of 77 labels is taken for sigmoids")
	}
	for _, sigmoids := range [][]float64{{0.7, 0.1}, {0.9, 0.9, 0}, append(slices.Repeat([]float64{0.00001}, 76), 0.7)} {
		if sumsToOne(sigmoids) {
			t.Errorf("%v is taken for a softmax", sigmoids)
		}
	}
}
