package schemas

// A Word is a frequent one that sensitivity may try. A sentence here is a row's whole text. The most surely sensitive comes first.
type Word struct {
	Run
	// Word is in lower case.
	Word string `parquet:"word"`
	// Occurrences counts it in the selected rows, and Sentences the rows that have it.
	Occurrences int64 `parquet:"occurrences"`
	Sentences   int64 `parquet:"sentences"`
	// SentencesSampled are the different texts drawn for it. SentencesTried gave a result. SentencesSkipped got no answer, or the model did not
	// read as far as the word.
	SentencesSampled int64 `parquet:"sentences_sampled"`
	SentencesTried   int64 `parquet:"sentences_tried"`
	SentencesSkipped int64 `parquet:"sentences_skipped"`
	// Perturbations are its replacements, of which Flips changed the label.
	Perturbations int64 `parquet:"perturbations"`
	Flips         int64 `parquet:"flips"`
	// FlipRate is the mean of its sentences' rates, with a 95% interval from FlipRateLow to FlipRateHigh. They are null if it was never tried.
	FlipRate     *float64 `parquet:"flip_rate"`
	FlipRateLow  *float64 `parquet:"flip_rate_low"`
	FlipRateHigh *float64 `parquet:"flip_rate_high"`
	// Sensitivity is the bandit's estimate, or null if it had no Pulls.
	Sensitivity *float64 `parquet:"sensitivity"`
	Pulls       int64    `parquet:"pulls"`
	// Calls are those spent on it. That for an unedited text counts for the first word that needed it.
	Calls int64 `parquet:"calls"`
}

// A Perturbation is a text with one word replaced, as a masked language model suggests.
type Perturbation struct {
	Run
	// Word is the one replaced, in lower case.
	Word string `parquet:"word,dict"`
	Source
	// Text is the row's, and Context is a pair's first text.
	Text    string  `parquet:"text"`
	Context *string `parquet:"context"`
	Edit
	// MLMProbability is the replacement's, among all that model's tokens.
	MLMProbability float64 `parquet:"mlm_probability"`
	// OriginalPredicted and OriginalConfidence are the classifier's answer to the row.
	OriginalPredicted  string  `parquet:"original_predicted,dict"`
	OriginalConfidence float64 `parquet:"original_confidence,optional"`
	// Predicted and Confidence are its answer after the edit, and Flipped says that the label differs. The confidence is null where int8 found it
	// far from flipping.
	Predicted  string   `parquet:"predicted,dict"`
	Confidence *float64 `parquet:"confidence"`
	Flipped    bool     `parquet:"flipped"`
	// MeaningKept is what a --judge made of a flip.
	MeaningKept *bool `parquet:"meaning_kept"`
	// Weight is for a flip rate over several words, as in sum(weight * flipped::int) / sum(weight). It may be 0.
	Weight float64 `parquet:"weight"`
	// OriginalScore and Score are a regression head's. OriginalConfidence is then null, or 0 in Go.
	OriginalScore *float64 `parquet:"original_score"`
	Score         *float64 `parquet:"score"`
}
