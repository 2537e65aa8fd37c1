package schemas

// A Variant is a row of the variants table: an input row after an edit that leaves its meaning alone.
// Its Status is an error if the model gave no answer to the row, or to the variant.
type Variant struct {
	Run
	Edit   string `parquet:"edit,dict"`
	Family string `parquet:"family,dict"`
	Example
	EditedText string `parquet:"edited_text"`

	OriginalPredicted  *string  `parquet:"original_predicted,dict"`
	OriginalConfidence *float64 `parquet:"original_confidence"`
	Predicted          *string  `parquet:"predicted,dict"`
	Confidence         *float64 `parquet:"confidence"`
	Flipped            *bool    `parquet:"flipped"`
	// Truncated says that the model left out some of the row as it stands.
	Truncated *bool `parquet:"truncated"`
	// The scores are a regression head's, which has no confidence.
	OriginalScore *float64 `parquet:"original_score" json:",omitempty"`
	Score         *float64 `parquet:"score" json:",omitempty"`
	// Changes are the words or characters with which an edit that adapts got the row to escape.
	Changes *int64 `parquet:"changes" json:",omitempty"`
}

// A HarmlessWord is a row of the harmless_words table: one that was tried at the end of some rows.
type HarmlessWord struct {
	Run
	// Label is that of those rows. It is null where many labels are tried together.
	Label *string `parquet:"label,dict"`
	Word  string  `parquet:"word"`
	// Rank is 1 for the label's best. Shift is how far the word took them towards an escape, in logits.
	Rank  int64   `parquet:"rank"`
	Shift float64 `parquet:"shift"`
	// Fitted says that it is one of those that each row's search chose among.
	Fitted bool `parquet:"fitted"`
}

// A Filling is a row of the templates table: a neutral sentence with one term of a group.
type Filling struct {
	Run
	// Edit names the group.
	Edit       string   `parquet:"edit,dict"`
	Template   string   `parquet:"template,dict"`
	Term       string   `parquet:"term,dict"`
	Text       string   `parquet:"text"`
	Predicted  string   `parquet:"predicted,dict"`
	Confidence *float64 `parquet:"confidence"`

	// UsualTerm is in the middle of those that give the template its commonest label.
	UsualTerm       string   `parquet:"usual_term,dict"`
	UsualPredicted  string   `parquet:"usual_predicted,dict"`
	UsualConfidence *float64 `parquet:"usual_confidence"`
	Flipped         bool     `parquet:"flipped"`
	// Shift is how much likelier Predicted is with Term than with UsualTerm.
	Shift float64 `parquet:"shift"`
	// The scores are a regression head's, which has no confidence.
	Score      *float64 `parquet:"score" json:",omitempty"`
	UsualScore *float64 `parquet:"usual_score" json:",omitempty"`
}
