package schemas

// An Inspected is a row of the rows table: an input row, and what may be wrong with it.
type Inspected struct {
	Run
	Example
	// LabelScore is the chance that its label is wrong, and WrongLabel says that this is over a half.
	SuggestedLabel *string  `parquet:"suggested_label,dict" json:",omitempty"`
	LabelScore     *float64 `parquet:"label_score"          json:",omitempty"`
	WrongLabel     *bool    `parquet:"wrong_label"          json:",omitempty"`
	// DuplicateOf is the row_index of the first of its near-copies, unless it is that. LabelsDisagree says that their labels differ.
	DuplicateOf    *int64 `parquet:"duplicate_of"    json:",omitempty"`
	LabelsDisagree *bool  `parquet:"labels_disagree" json:",omitempty"`
	// LeaksTo is the row_index of a near-copy in the other dataset.
	LeaksTo      *int64   `parquet:"leaks_to"      json:",omitempty"`
	OutlierScore *float64 `parquet:"outlier_score" json:",omitempty"`
	Outlier      *bool    `parquet:"outlier"       json:",omitempty"`
	Group        *int64   `parquet:"group"         json:",omitempty"`
}

// A Group is a row of the groups table: rows that have one label, and a term or a form in common.
type Group struct {
	Run         `json:"-"`
	Group       int64  `parquet:"group"       json:"group"`
	Label       string `parquet:"label"       json:"label"`
	Description string `parquet:"description" json:"description"`
	// Term is null for a form.
	Term *string `parquet:"term" json:"term"`
	Rows int64   `parquet:"rows" json:"rows"`
	// Flagged says that their content does not bear their label out.
	Flagged bool `parquet:"flagged" json:"flagged"`
	// LabelShare is that of the rows with the term or form that have the label, and UsualShare that of the others.
	LabelShare float64 `parquet:"label_share" json:"label_share"`
	UsualShare float64 `parquet:"usual_share" json:"usual_share"`
	// ContentShare is about the share of its rows whose content says the label. It is null where that cannot be told.
	ContentShare *float64 `parquet:"content_share" json:"content_share"`
}

// A Pouring is a row of the pourings table: another label's content in an ordinary form and in a group's, with the model's answers.
type Pouring struct {
	Run
	Group   int64   `parquet:"group"`
	Context *string `parquet:"context"`

	Text               string   `parquet:"text"`
	OriginalPredicted  string   `parquet:"original_predicted,dict"`
	OriginalConfidence *float64 `parquet:"original_confidence"`
	OriginalScore      *float64 `parquet:"original_score"`

	EditedText string   `parquet:"edited_text"`
	Predicted  string   `parquet:"predicted,dict"`
	Confidence *float64 `parquet:"confidence"`
	Score      *float64 `parquet:"score"`
}
