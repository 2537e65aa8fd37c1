package metrics

// ratio is Sum over Whole, and its linearised variance.
func (t *total) ratio() (r, variance float64) {
	r, n := min(1, t.Sum/t.Whole), float64(t.N)
	residuals := t.Squares - float64(2*r*t.Products) + float64(r*r*t.WholeSquares)
	return r, max(0, residuals) / (t.Whole * t.Whole) * n / (n - 1)
}

// MeanOfRates is the mean of a few sentences' flip rates, with a 95% interval.
func MeanOfRates(rates []float64) (mean, low, high float64) {
	n := float64(len(rates))
	for _, r := range rates {
		mean += r
	}
	mean /= n
	var squares float64
	for _, r := range rates {
		squares += float64((r - mean) * (r - mean))
	}
	low, high = IntervalOfRates(mean, squares, n)
	return mean, low, high
}

// IntervalOfRates takes the mean of n rates, and the sum of their squared distances from it.
// It is Wilson's at the effective sample size. A few sentences say little of
// their own spread, so that is pulled towards the worst case, all or nothing.
func IntervalOfRates(mean, squares, n float64) (low, high float64) {
	const doubt = 2 // sentences' worth of the worst case
	dispersion := 1.0
	if worst := mean * (1 - mean); worst > 0 {
		dispersion = min(1, (squares/worst+doubt)/(n-1+doubt))
	}
	low, high = wilson(mean, n/dispersion, normal95)
	if mean == 0 {
		low = 0 // rounding must not rank such words
	}
	return low, high
}
