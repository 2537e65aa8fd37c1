package onnx

import (
	"maps"
	"slices"
)

// A Device says what batches suit it.
type Device struct {
	// Texts is how many a call to the session should have, or 0 if any number will do. Speedup is a guess, against one core.
	Texts   int
	Speedup float64
	// batchTokens is about the most that one run of the graph takes.
	batchTokens int
	// isAccelerator says that a run takes no core, and has so large a fixed cost that padding pays.
	isAccelerator bool
}

// Devices go by their names.
var Devices = map[string]Device{
	"cpu":  {Speedup: 1, batchTokens: 512},
	"cuda": {Texts: 1024, Speedup: 100, batchTokens: 16384, isAccelerator: true},
}

// A batch is some texts, by their places, and the length to which all are padded.
type batch struct {
	places []int
	length int
}

// bucketOf puts together the lengths up to 16, and then those within a factor of two.
func bucketOf(length int) int {
	bucket := 16
	for bucket < length {
		bucket *= 2
	}
	return bucket
}

// cut makes batches of about so many tokens. Unless it pads, only texts of one length share one.
func cut(lengths []int, tokens int, pads bool) (batches []batch) {
	buckets := map[int][]int{}
	for place, length := range lengths {
		if pads {
			length = bucketOf(length)
		}
		buckets[length] = append(buckets[length], place)
	}
	for _, bucket := range slices.Sorted(maps.Keys(buckets)) {
		places := buckets[bucket]
		slices.SortStableFunc(places, func(a, b int) int { return lengths[a] - lengths[b] })
		for some := range slices.Chunk(places, max(1, tokens/bucket)) {
			batches = append(batches, batch{some, lengths[some[len(some)-1]]})
		}
	}
	return batches
}
