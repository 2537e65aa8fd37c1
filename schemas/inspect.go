package schemas

// An Inspected is one input row, with what may be wrong with it.
type Inspected struct {
	Run
	Example
	// SuggestedLabel is the likeliest other label for a wrong one, and otherwise its own. A row with no label gets the likeliest.
	SuggestedLabel *string `parquet:"suggested_label,dict" json:",omitempty"`
	// LabelScore is the chance that its label is wrong, and WrongLabel says that this is over a half. Both are null if the label is missing, or
	// too rare to judge.
	LabelScore *float64 `parquet:"label_score"          json:",omitempty"`
	WrongLabel *bool    `parquet:"wrong_label"          json:",omitempty"`
	// DuplicateOf is the row_index of the first of its near-copies, unless it is that. LabelsDisagree says that their labels differ.
	DuplicateOf    *int64 `parquet:"duplicate_of"    json:",omitempty"`
	LabelsDisagree *bool  `parquet:"labels_disagree" json:",omitempty"`
	// LeaksTo is the row_index of a near-copy in --against.
	LeaksTo *int64 `parquet:"leaks_to"      json:",omitempty"`
	// OutlierScore is 1 less its mean cosine with its three nearest rows, or an estimate from its words if it was not embedded. Outlier says that
	// this is unusually high.
	OutlierScore *float64 `parquet:"outlier_score" json:",omitempty"`
	Outlier      *bool    `parquet:"outlier"       json:",omitempty"`
	// Group is its number in the groups table, which need not be flagged.
	Group *int64 `parquet:"group"         json:",omitempty"`
}

// A Group is some rows that have one label, and a term or a form in common.
type Group struct {
	Run `json:"-"`
	// Group numbers them from 1. Label is theirs.
	Group int64  `parquet:"group"       json:"group"`
	Label string `parquet:"label"       json:"label"`
	// Description says what they have in common. Term is that word or phrase, and null for a form.
	Description string  `parquet:"description" json:"description"`
	Term        *string `parquet:"term" json:"term"`
	// Rows counts them.
	Rows int64 `parquet:"rows" json:"rows"`
	// Flagged says that the label follows the term or form, and not the content.
	Flagged bool `parquet:"flagged" json:"flagged"`
	// LabelShare is that of the rows with the term or form that have the label, and UsualShare that of the others.
	LabelShare float64 `parquet:"label_share" json:"label_share"`
	UsualShare float64 `parquet:"usual_share" json:"usual_share"`
	// ContentShare is about the share of its rows whose content says the label. It is null where that cannot be told.
	ContentShare *float64 `parquet:"content_share" json:"content_share"`
}

// A Pouring is another label's content in an ordinary form and in a flagged group's, with the model's answers. A group has up to 100, and a
// run 500.
type Pouring struct {
	Run
	// Group is its number, and Context is a pair's first text.
	Group   int64   `parquet:"group"`
	Context *string `parquet:"context"`
	// Text has the ordinary form, and got OriginalPredicted, OriginalConfidence and OriginalScore.
	Text               string   `parquet:"text"`
	OriginalPredicted  string   `parquet:"original_predicted,dict"`
	OriginalConfidence *float64 `parquet:"original_confidence"`
	OriginalScore      *float64 `parquet:"original_score"`
	// EditedText has the group's term or form, and got Predicted, Confidence and Score.
	EditedText string   `parquet:"edited_text"`
	Predicted  string   `parquet:"predicted,dict"`
	Confidence *float64 `parquet:"confidence"`
	Score      *float64 `parquet:"score"`
}
