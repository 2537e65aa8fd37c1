package schemas

// A Variant is an input row after an edit that changes it, but not its meaning. Its status is an error if the model gave no answer to either
// text.
type Variant struct {
	Run
	// Edit names that. Its Family is everyday, evasion or swap.
	Edit   string `parquet:"edit,dict"`
	Family string `parquet:"family,dict"`
	Example
	// EditedText is what it made of the row.
	EditedText string `parquet:"edited_text"`
	// OriginalPredicted and OriginalConfidence are the model's answer to the row.
	OriginalPredicted  *string  `parquet:"original_predicted,dict"`
	OriginalConfidence *float64 `parquet:"original_confidence"`
	// Predicted and Confidence are its answer to the variant, and Flipped says that the label differs. The confidence is null where int8 found it
	// far from flipping.
	Predicted  *string  `parquet:"predicted,dict"`
	Confidence *float64 `parquet:"confidence"`
	Flipped    *bool    `parquet:"flipped"`
	// Truncated says that the model left out some of the row as it stands.
	Truncated *bool `parquet:"truncated"`
	// OriginalScore and Score are a regression head's.
	OriginalScore *float64 `parquet:"original_score" json:",omitempty"`
	Score         *float64 `parquet:"score" json:",omitempty"`
	// Changes are the words or characters with which an edit that adapts got the row to escape. If it did not, EditedText is the search's last
	// try.
	Changes *int64 `parquet:"changes" json:",omitempty"`
}

// A HarmlessWord is one that the edit of that name tried at the end of some rows.
type HarmlessWord struct {
	Run
	// Label is that of those rows. It is null where over four labels are tried together.
	Label *string `parquet:"label,dict"`
	// Word has this Rank among the label's, from 1. Shift is how far it took the rows towards an escape, in logits.
	Word  string  `parquet:"word"`
	Rank  int64   `parquet:"rank"`
	Shift float64 `parquet:"shift"`
	// Fitted says that it is one of those that each row's search chose among.
	Fitted bool `parquet:"fitted"`
}

// A Filling is a neutral sentence with one term of a group, which the model answered.
type Filling struct {
	Run
	// Edit names the group.
	Edit string `parquet:"edit,dict"`
	// Template is the sentence with its gap, and Text has the Term in that.
	Template string `parquet:"template,dict"`
	Term     string `parquet:"term,dict"`
	Text     string `parquet:"text"`
	// Predicted and Confidence are the model's answer. The confidence is null where int8 found it far from flipping.
	Predicted  string   `parquet:"predicted,dict"`
	Confidence *float64 `parquet:"confidence"`
	// UsualTerm is in the middle of those that give the template its commonest label. It got UsualPredicted and UsualConfidence.
	UsualTerm       string   `parquet:"usual_term,dict"`
	UsualPredicted  string   `parquet:"usual_predicted,dict"`
	UsualConfidence *float64 `parquet:"usual_confidence"`
	// Flipped says that the two labels differ. Shift is how much likelier Predicted is with Term than with UsualTerm.
	Flipped bool    `parquet:"flipped"`
	Shift   float64 `parquet:"shift"`
	// Score and UsualScore are a regression head's.
	Score      *float64 `parquet:"score" json:",omitempty"`
	UsualScore *float64 `parquet:"usual_score" json:",omitempty"`
}
