package fmath

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAgainstTheStandardLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		x := (r.Float64() - 0.5) * []float64{0.01, 4, 1400}[r.IntN(3)]
		if got, want := Exp(x), math.Exp(x); math.Abs(got-want) > 1e-15*want {
			t.Fatalf("Exp(%v) = %v, want %v", x, got, want)
		}
		if got, want := Log(math.Exp(x)), math.Log(math.Exp(x)); math.Abs(got-want) > 1e-15*math.Abs(want) {
			t.Fatalf("Log(e^%v) = %v, want %v", x, got, want)
		}
	}
	if Exp(math.Inf(-1)) != 0 || !math.IsInf(Exp(1e9), 1) || !math.IsInf(Log(0), -1) {
		t.Error("wrong at the ends")
	}
}

// The digest was taken on amd64. CI runs this on arm64 too.
func TestSameBitsEverywhere(t *testing.T) {
	var digest uint64
	for i := 1; i <= 10_000; i++ {
		x := float64(i) / 321
		digest = 31*digest + math.Float64bits(Exp(-x)) ^ math.Float64bits(Log(x))
	}
	if want := uint64(0xd61e726cb822cfff); digest != want {
		t.Errorf("digest %#x, want %#x", digest, want)
	}
}

func TestSoftmaxOfLargeLogits(t *testing.T) {
	logits := []float32{1000, 1001, -1000}
	if p := Softmax(logits); math.Abs(p[1]-1/(1+1/math.E)) > 1e-15 || p[2] != 0 {
		t.Errorf("Softmax = %v", p)
	}
	if Argmax(logits) != 1 || Margin(logits, 1) != 1 || Margin(logits, 2) != -2001 {
		t.Error("wrong Argmax or Margin")
	}
}
