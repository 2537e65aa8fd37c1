package onnx

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBatchesHoldEachTextOnceAndLittlePadding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lengths := make([]int, 1024)
	for i := range lengths {
		lengths[i] = 3 + random.IntN(60)
	}
	const tokens = 16384
	// Padded, they fill buckets of 16, 32 and 64 tokens, of which the last takes three batches.
	for pads, most := range map[bool]int{true: 5, false: 60} {
		var places []int
		batches := cut(lengths, tokens, pads)
		for _, b := range batches {
			places = append(places, b.places...)
			for _, place := range b.places {
				if own := lengths[place]; own > b.length || b.length > max(16, 2*own) || !pads && own != b.length || len(b.places)*b.length > tokens {
					t.Fatalf("a text of %d tokens is among %d of %d", own, len(b.places), b.length)
				}
			}
		}
		slices.Sort(places)
		if len(batches) > most || len(places) != len(lengths) || len(slices.Compact(places)) != len(lengths) {
			t.Errorf("%d batches hold %d texts", len(batches), len(places))
		}
	}
}
