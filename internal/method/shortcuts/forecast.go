package shortcuts

// A Forecast is about how much work a search is.
type Forecast struct {
	// Short calls are on carriers, and Whole ones on rows. Exact ones are on rows too, and never left to a scout.
	Short, Whole, Exact int64
	// Embedded counts the texts for the embedder.
	Embedded int64
	// ShortBytes and WholeBytes are the mean sizes of the texts.
	ShortBytes, WholeBytes float64
}

// Calls counts those of the classifier.
func (f Forecast) Calls() int64 { return f.Short + f.Whole + f.Exact }

// Forecast goes through the rounds as if each kept all the arms that it has room for.
func (s Settings) Forecast(c Candidates) (f Forecast) {
	for _, row := range c.Rows {
		f.WholeBytes += float64(len(row.Text)+len(row.Context)) / float64(len(c.Rows))
	}
	const carrierBytes, groupBytes = 120, 30
	f.ShortBytes = min(f.WholeBytes, carrierBytes) + groupBytes

	terms := len(c.Terms)
	screened := func(sc screen) int64 { return int64(min(s.callsFor(sc), terms*sc.passes)) }
	f.Short = screened(alone)
	if terms > s.roomIn(alone)/2 {
		f.Short += screened(inSmallGroups)
	}
	if terms > s.roomIn(inSmallGroups) {
		f.Short += screened(inLargeGroups)
	}
	read := min(len(c.Rows), s.rowsToRead())
	measured := min(terms, s.roomToMeasure())
	f.Whole = int64(read + measured*measuringRows)
	confirming := min(measured, mostFinalists) * min(s.firstRows(), read/2)
	if s.StopEarly {
		const percentLeft = 28 // of the budget, after the first five rounds
		firstCalls := min(confirming, s.share(percentLeft)*s.firstRows()/s.confirmingRows())
		// The few finalists that stay in doubt take about as many again.
		confirming = 2 * firstCalls
	}
	f.Exact = min(int64(confirming), int64(s.share(100))-f.Short-f.Whole)
	f.Embedded = int64(min(len(c.Rows), mostRowsRead) + (measured+mostOrdinary)*frameCount/2)
	return f
}
