package fmath

import (
	"math"
	"testing"
)

func TestQuickFormsAreAsGoodAsAFloat32(t *testing.T) {
	for x := -690.0; x < 690; x += 0.0137 {
		want := math.Exp(x)
		if got := QuickExp(x); math.Abs(got/want-1) > 2e-8 {
			t.Fatalf("QuickExp(%v) = %v, want %v", x, got, want)
		}
		if got := QuickLog(want); math.Abs(got-x) > 2e-8 {
			t.Fatalf("QuickLog(%v) = %v, want %v", want, got, x)
		}
	}
}
