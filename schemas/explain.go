package schemas

// A Cue is a row of the cues table: how one substitute serves one label.
type Cue struct {
	Run
	Label      string `parquet:"label,dict"`
	Substitute string `parquet:"substitute,dict"`
	// Probability is the label's, on a text of nothing but the substitute.
	Probability *float64 `parquet:"probability"`
	// Uses are the words that it replaced in the label's rubbish, and Share their part of all such.
	Uses  int64    `parquet:"uses"`
	Share *float64 `parquet:"share"`
	// Rows are the rubbish texts that hold it, and Confidence their mean.
	Rows       int64    `parquet:"rows"`
	Confidence *float64 `parquet:"confidence"`
	// EmptyProbability is the label's on an empty text, which is the control for Probability.
	EmptyProbability *float64 `parquet:"empty_probability"`
}

// A Step is a row of the paths table: a text on its way to rubbish.
type Step struct {
	Run
	Source
	// Step counts the edits made so far. Edit is the last of them, with offsets into the step before.
	Step    int64   `parquet:"step"`
	Edit    *Edit   `parquet:"edit"`
	Text    string  `parquet:"text"`
	Context *string `parquet:"context"`
	// Confidence is the probability of Label, which the original was given.
	Label      string        `parquet:"label,dict"`
	Predicted  string        `parquet:"predicted,dict"`
	Confidence float64       `parquet:"confidence,optional"`
	Words      []Attribution `parquet:"words,list"`
	// Score is a regression head's. Confidence is then 0, which its table has as null.
	Score *float64 `parquet:"score" json:",omitempty"`
}

// An Attribution is how far a label's probability falls when a word is left out, or a regression head's margin.
type Attribution struct {
	StartByte  int64   `parquet:"start_byte"`
	EndByte    int64   `parquet:"end_byte"`
	Word       string  `parquet:"word"`
	Importance float64 `parquet:"importance"`
}

// A Transfer is a row of the transfers table: one model's rubbish, put to another.
// Its Text is the rubbish, and its Label the first model's, by that model's name for it.
type Transfer struct {
	Run
	Example
	Model       string   `parquet:"model,dict"`
	Predicted   *string  `parquet:"predicted,dict"`
	Confidence  *float64 `parquet:"confidence"`
	Transferred *bool    `parquet:"transferred"`
	// Score is a regression head's, which has no Confidence.
	Score *float64 `parquet:"score" json:",omitempty"`
}

// A TrainingRow is a row of an augmented training set.
type TrainingRow struct {
	Context *string `parquet:"context" json:"context,omitempty"`
	Text    string  `parquet:"text"    json:"text"`
	Label   *string `parquet:"label"   json:"label"`
	Rubbish bool    `parquet:"rubbish" json:"rubbish"`
	// RowIndex is that of the training row which it is, or was made from.
	RowIndex int64 `parquet:"row_index" json:"row_index"`
	// Finding is the key of the finding that the row is a counter-example to.
	Finding *string `parquet:"finding" json:"finding"`
}
