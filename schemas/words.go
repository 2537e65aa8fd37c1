package schemas

// A Word is a row of the words table. The rates of a word that was never tried are null.
type Word struct {
	Run
	Word             string   `parquet:"word"`
	Occurrences      int64    `parquet:"occurrences"`
	Sentences        int64    `parquet:"sentences"`
	SentencesSampled int64    `parquet:"sentences_sampled"`
	SentencesTried   int64    `parquet:"sentences_tried"`
	SentencesSkipped int64    `parquet:"sentences_skipped"`
	Perturbations    int64    `parquet:"perturbations"`
	Flips            int64    `parquet:"flips"`
	FlipRate         *float64 `parquet:"flip_rate"`
	FlipRateLow      *float64 `parquet:"flip_rate_low"`
	FlipRateHigh     *float64 `parquet:"flip_rate_high"`
	Sensitivity      *float64 `parquet:"sensitivity"`
	Pulls            int64    `parquet:"pulls"`
	Calls            int64    `parquet:"calls"`
}

// A Perturbation is a row of the perturbations table.
type Perturbation struct {
	Run
	Word string `parquet:"word,dict"`
	Source
	Text    string  `parquet:"text"`
	Context *string `parquet:"context"`
	Edit
	MLMProbability     float64  `parquet:"mlm_probability"`
	OriginalPredicted  string   `parquet:"original_predicted,dict"`
	OriginalConfidence float64  `parquet:"original_confidence,optional"`
	Predicted          string   `parquet:"predicted,dict"`
	Confidence         *float64 `parquet:"confidence"`
	Flipped            bool     `parquet:"flipped"`
	MeaningKept        *bool    `parquet:"meaning_kept"`
	Weight             float64  `parquet:"weight"`
	// The scores are a regression head's. OriginalConfidence is then 0, which its table has as null.
	OriginalScore *float64 `parquet:"original_score"`
	Score         *float64 `parquet:"score"`
}
