package metrics

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

const normal95 = 1.959963984540054

// wilson is the score interval of a share p of n trials.
func wilson(p, n, z float64) (low, high float64) {
	w := z * z / n
	centre := (p + float64(w/2)) / (1 + w)
	half := float64(math.Sqrt(float64(w*p*(1-p))+float64(w*w/4))) / (1 + w)
	return min(p, max(0, centre-half)), max(p, min(1, centre+half))
}

// effectiveSize is how many coin tosses would give a mean this variance. Values
// that never varied say nothing of their spread, so they count as n tosses.
func effectiveSize(mean, variance, n float64) float64 {
	if !(variance > 1e-15) || mean <= 0 || mean >= 1 {
		return n
	}
	return mean * (1 - mean) / variance
}

// fractionInterval is Wilson's interval at the effective sample size (Korn and
// Graubard's idea), so it stays in 0..1 and has a width when all values are 1.
func fractionInterval(mean, variance, n float64) (low, high float64) {
	return wilson(mean, effectiveSize(mean, variance, n), student(0.95, n-1))
}

func meanInterval(mean, variance, n, least, most float64) (low, high float64) {
	half := float64(student(0.95, n-1) * math.Sqrt(variance))
	return max(least, mean-half), min(most, mean+half)
}

// rounded drops the digits in which gonum's functions differ between CPUs.
func rounded(x float64) float64 { return math.Round(1e6*x) / 1e6 }

// normalPoint is the two-sided point of the normal distribution.
func normalPoint(confidence float64) float64 {
	return rounded(mathext.NormalQuantile((1 + confidence) / 2))
}

// student is the two-sided point of Student's t.
func student(confidence, freedom float64) float64 {
	// Beyond this it differs from the normal one by less than is rounded off, and gonum's series is slow.
	const plenty = 1e7
	x := mathext.InvRegIncBeta(0.5, min(freedom, plenty)/2, confidence)
	return rounded(math.Sqrt(min(freedom, plenty) * x / (1 - x)))
}

// FairCoinTail is the chance of at most so many heads.
func FairCoinTail(heads, tosses int64) float64 {
	if heads >= tosses {
		return 1
	}
	return mathext.RegIncBeta(float64(tosses-heads), float64(heads+1), 0.5)
}

// WilsonAt is the 95% interval of a share, at an effective sample size.
func WilsonAt(share, size float64) (low, high float64) { return wilson(share, size, normal95) }

// Wilson is the 95% interval of the share of hits in n trials. With no trials it is all of 0..1.
func Wilson(hits, n int64) (low, high float64) {
	if n == 0 {
		return 0, 1
	}
	return wilson(float64(hits)/float64(n), float64(n), normal95)
}

// ExactAmong is Clopper and Pearson's interval for one of several shares that were looked at. By Bonferroni's rule, all hold together with 95% confidence.
// So far out in the tails, Wilson's would make much of one trial that went wrong.
func ExactAmong(share, n float64, several int) (low, high float64) {
	tail := 0.025 / float64(max(1, several))
	hits, misses := share*n, (1-share)*n
	low, high = 0, 1
	if hits > 0 {
		low = min(share, rounded(mathext.InvRegIncBeta(hits, misses+1, tail)))
	}
	if misses > 0 {
		high = max(share, rounded(1-mathext.InvRegIncBeta(misses, hits+1, tail)))
	}
	return low, high
}
