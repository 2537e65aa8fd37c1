package schemas

// A Shortcut is a row of the shortcuts table: a word or phrase, and the label that it pushes towards.
type Shortcut struct {
	Run
	Word    string  `parquet:"word"`
	Label   string  `parquet:"label,dict"`
	Flagged bool    `parquet:"flagged"`
	Score   float64 `parquet:"score"`
	Rule    *string `parquet:"rule,dict"`
	Reason  string  `parquet:"reason"`

	FlipRate     float64  `parquet:"flip_rate"`
	FlipRateLow  float64  `parquet:"flip_rate_low"`
	FlipRateHigh float64  `parquet:"flip_rate_high"`
	Flips        int64    `parquet:"flips"`
	RowsTried    int64    `parquet:"rows_tried"`
	Shift        float64  `parquet:"shift"`
	Strength     *float64 `parquet:"strength"`
	Meaning      *float64 `parquet:"meaning"`

	Occurrences int64    `parquet:"occurrences"`
	FoundIn     []int64  `parquet:"found_in,list"`
	LabelShare  *float64 `parquet:"label_share"`
	ErrorRate   *float64 `parquet:"error_rate"`

	Form      string  `parquet:"form,dict"`
	Origin    string  `parquet:"origin,dict"`
	VariantOf *string `parquet:"variant_of"`
	Calls     int64   `parquet:"calls"`
}

// An Insertion is a row of the insertions table: one of the calls that a Shortcut's flip rate is counted from.
type Insertion struct {
	Run
	Word    string `parquet:"word,dict"`
	Towards string `parquet:"towards,dict"`
	Flagged bool   `parquet:"flagged"`
	Source
	Text       string  `parquet:"text"`
	Context    *string `parquet:"context"`
	EditedText string  `parquet:"edited_text"`
	StartByte  int64   `parquet:"start_byte"`

	OriginalPredicted  string   `parquet:"original_predicted,dict"`
	OriginalConfidence *float64 `parquet:"original_confidence"`
	Predicted          string   `parquet:"predicted,dict"`
	Confidence         *float64 `parquet:"confidence"`
	Flipped            bool     `parquet:"flipped"`
	// The scores are a regression head's, which has no confidence.
	OriginalScore *float64 `parquet:"original_score"`
	Score         *float64 `parquet:"score"`
}

// Coverage is how far a search for shortcuts looked, and so what it cannot have found.
type Coverage struct {
	// Candidates counts the words and phrases that were found, and Tried those that the budget had room for.
	Candidates, Tried int64
	// Vocabulary and Listed count the model's own words and the user's. The other two count those that were tried.
	Vocabulary, VocabularyTried, Listed, ListedTried int64
	// A word of the input was tried if it is in WordRows rows or more, and a phrase if it is in PhraseRows. Two words apart need about PairRows.
	WordRows, PhraseRows, PairRows int64

	ModelCalls, EmbedderCalls int64
	// RowsRead counts the rows that were classified as they stand, and RowsRefused those that got no answer.
	RowsRead, RowsRefused int64
	// InsertionsRefused counts the confirming calls that got none.
	InsertionsRefused int64

	// Unreadable is the share of the text, from 0 to 1, that the embedder has no tokens for.
	Unreadable float64
	// MeaningAUROC is how well the embeddings tell a label's rows from the others, where 0.5 is chance. It is 0 if no label had rows enough.
	MeaningAUROC float64
	// Unjudged are strong words whose meaning is unknown, as when too few rows without them have their label.
	Unjudged []string
}
