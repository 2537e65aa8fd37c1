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
