package metrics

import (
	"maps"
	"math"
	"slices"
)

// A histogram counts the margins of real and of random texts, in bins 1/8192 of
// their size wide. It is bounded however many rows there are, and scaling all
// logits moves it only within a bin.
type histogram map[uint32][2]float64

const (
	realText = iota
	randomText
)

func (h *histogram) put(bin uint32, side int, n float64) {
	if *h == nil {
		*h = histogram{}
	}
	counts := (*h)[bin]
	counts[side] += n
	(*h)[bin] = counts
}

func (h *histogram) merge(other histogram) {
	for bin, counts := range other {
		h.put(bin, realText, counts[realText])
		h.put(bin, randomText, counts[randomText])
	}
}

// binOf keeps the order of margins, which are negative for texts that a model refuses.
func binOf(margin float64) uint32 {
	const zero = 1 << 22
	size := math.Float32bits(float32(math.Abs(margin))) >> 10
	if margin < 0 {
		return zero - size
	}
	return zero + size
}

// placements gives, for each bin and side, the share of the other side's texts that lie below, with ties counted half.
func (h histogram) placements() map[uint32][2]float64 {
	n, beaten := h.size(), map[uint32][2]float64{}
	var below [2]float64
	for _, bin := range slices.Sorted(maps.Keys(h)) {
		here := [2]float64{h[bin][0], h[bin][1]}
		beaten[bin] = [2]float64{(below[1] + float64(here[1]/2)) / n, (below[0] + float64(here[0]/2)) / n}
		below[0], below[1] = below[0]+here[0], below[1]+here[1]
	}
	return beaten
}

func (h histogram) size() (n float64) {
	for _, bin := range slices.Sorted(maps.Keys(h)) {
		n += h[bin][realText]
	}
	return n
}

// area is the chance that a real text has the larger margin, and DeLong's variance of that. size is the effective number of rows.
func (h histogram) area(size float64) (area, variance float64) {
	n, placements := h.size(), h.placements()
	var sums, squares [2]float64
	for _, bin := range slices.Sorted(maps.Keys(h)) {
		for side, beaten := range placements[bin] {
			count := h[bin][side]
			sums[side] += float64(count * beaten)
			squares[side] += float64(count * beaten * beaten)
		}
	}
	for side := range sums {
		variance += (squares[side] - sums[side]*sums[side]/n) / n / (size - 1)
	}
	return min(1, sums[realText]/n), variance
}
