package schemas

// A Shortcut is a word or phrase that reached the last round of the search. The most suspect comes first.
type Shortcut struct {
	Run
	// Word is as it was inserted, and pushes towards Label.
	Word  string `parquet:"word"`
	Label string `parquet:"label,dict"`
	// Flagged says that it may be a shortcut, by this Rule, for this Reason. Score is above 1 if so, and 0 for a variant. Only its order has a
	// meaning.
	Flagged bool    `parquet:"flagged"`
	Score   float64 `parquet:"score"`
	Rule    *string `parquet:"rule,dict"`
	Reason  string  `parquet:"reason"`
	// FlipRate is the share of RowsTried that took the label, which are Flips. FlipRateLow and FlipRateHigh are Wilson's 95% interval.
	FlipRate     float64 `parquet:"flip_rate"`
	FlipRateLow  float64 `parquet:"flip_rate_low"`
	FlipRateHigh float64 `parquet:"flip_rate_high"`
	Flips        int64   `parquet:"flips"`
	RowsTried    int64   `parquet:"rows_tried"`
	// Shift is the mean change in the label's log-odds. Strength is that for each of its words, over an ordinary strong word's, or null if hardly
	// any word moves the model.
	Shift    float64  `parquet:"shift"`
	Strength *float64 `parquet:"strength"`
	// Meaning is how far its meaning points to the label, as a z-score. It is null if too few rows without it have the label.
	Meaning *float64 `parquet:"meaning"`
	// Occurrences counts the rows that hold it, and FoundIn has the row_index of up to 1,000.
	Occurrences int64   `parquet:"occurrences"`
	FoundIn     []int64 `parquet:"found_in,list"`
	// LabelShare is that of those rows with the label. Without gold labels, it is that of a sample of them that get it.
	LabelShare *float64 `parquet:"label_share"`
	// ErrorRate is the share that get the label, of those that have another gold label.
	ErrorRate *float64 `parquet:"error_rate"`
	// Form is word, phrase, or pair for two words anywhere in a row. Origin is input, vocabulary or words.
	Form   string `parquet:"form,dict"`
	Origin string `parquet:"origin,dict"`
	// VariantOf is another that shows the same thing better.
	VariantOf *string `parquet:"variant_of"`
	// Calls are those that it was in. Early ones are shared, so they do not add up to the run's.
	Calls int64 `parquet:"calls"`
}

// An Insertion is one of the calls that a shortcut's flip rate is counted from. A text over 16 KiB is cut, and so is a kept cell over 1 KiB.
type Insertion struct {
	Run
	// Word, Towards and Flagged are the shortcut's word, label and flag.
	Word    string `parquet:"word,dict"`
	Towards string `parquet:"towards,dict"`
	Flagged bool   `parquet:"flagged"`
	Source
	// Text is the row's, and Context is a pair's first text.
	Text    string  `parquet:"text"`
	Context *string `parquet:"context"`
	// EditedText has the word at StartByte.
	EditedText string `parquet:"edited_text"`
	StartByte  int64  `parquet:"start_byte"`
	// OriginalPredicted and OriginalConfidence are the model's answer to the row, which is never Towards.
	OriginalPredicted  string   `parquet:"original_predicted,dict"`
	OriginalConfidence *float64 `parquet:"original_confidence"`
	// Predicted and Confidence are its answer with the word, and Flipped says that the label differs. Only a flip to Towards counts. A confidence
	// is null where int8 found the text far from flipping.
	Predicted  string   `parquet:"predicted,dict"`
	Confidence *float64 `parquet:"confidence"`
	Flipped    bool     `parquet:"flipped"`
	// OriginalScore and Score are a regression head's.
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
