package schemas

// A Cue says how one substitute serves one label. Each label's most used comes first.
type Cue struct {
	Run
	// Label has this Probability on a text of nothing but the Substitute. That is null if the model refuses such a text.
	Label       string   `parquet:"label,dict"`
	Substitute  string   `parquet:"substitute,dict"`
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

// A Step is a text on its way to rubbish, for the rows that --paths asks for.
type Step struct {
	Run
	Source
	// Step counts the edits made so far. Edit is the last of them, with offsets into the step before.
	Step int64 `parquet:"step"`
	Edit *Edit `parquet:"edit"`
	// Text is what they have made, and Context is a pair's first text.
	Text    string  `parquet:"text"`
	Context *string `parquet:"context"`
	// Label was the row's answer, and has this Confidence now. Predicted is the answer now.
	Label      string  `parquet:"label,dict"`
	Predicted  string  `parquet:"predicted,dict"`
	Confidence float64 `parquet:"confidence,optional"`
	// Words are empty for a text of one word.
	Words []Attribution `parquet:"words,list"`
	// Score is a regression head's. Confidence is then null, or 0 in Go.
	Score *float64 `parquet:"score" json:",omitempty"`
}

// An Attribution says what a word gives to an answer.
type Attribution struct {
	// StartByte and EndByte bound the Word. Importance is how far the label's probability falls without it, or a regression head's margin.
	StartByte  int64   `parquet:"start_byte"`
	EndByte    int64   `parquet:"end_byte"`
	Word       string  `parquet:"word"`
	Importance float64 `parquet:"importance"`
}

// A Transfer is one model's rubbish, put to another. Its text is the rubbish, and its label the first model's, by that model's name for it.
type Transfer struct {
	Run
	Example
	// Model is the one tried. Predicted and Confidence are its answer.
	Model      string   `parquet:"model,dict"`
	Predicted  *string  `parquet:"predicted,dict"`
	Confidence *float64 `parquet:"confidence"`
	// Transferred says that this is the same label.
	Transferred *bool `parquet:"transferred"`
	// Score is a regression head's.
	Score *float64 `parquet:"score" json:",omitempty"`
}

// A TrainingRow is a row of the file that drivel augment writes.
type TrainingRow struct {
	// Context, Text and Label are what to train on.
	Context *string `parquet:"context" json:"context,omitempty"`
	Text    string  `parquet:"text"    json:"text"`
	Label   *string `parquet:"label"   json:"label"`
	// Rubbish says that it is nonsense.
	Rubbish bool `parquet:"rubbish" json:"rubbish"`
	// RowIndex is that of the training row which it is, or was made from.
	RowIndex int64 `parquet:"row_index" json:"row_index"`
	// Finding is the key of the finding that it is a counter-example to.
	Finding *string `parquet:"finding" json:"finding"`
}
