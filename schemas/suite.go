package schemas

// What a case of a suite may ask of the model.
const (
	// CheckLabel and CheckNotLabel are of the edited text, if there is one.
	CheckLabel    = "label"
	CheckNotLabel = "not_label"
	// The others hold the edited text against the text.
	CheckSameLabel     = "same_label"
	CheckNotLessLikely = "not_less_likely"
	CheckNotMoreLikely = "not_more_likely"
)

// A SuiteCase is one case of a suite, in the file's order. Its label is the one that its check names.
type SuiteCase struct {
	Run
	// Test and Capability are what it belongs to.
	Test       string  `parquet:"test,dict"`
	Capability *string `parquet:"capability,dict"`
	// Line is where a YAML file has it.
	Line *int64 `parquet:"line"`
	Example
	// EditedText is any change of its text.
	EditedText *string `parquet:"edited_text"`
	// Check is label, not_label, same_label, not_less_likely or not_more_likely.
	Check string `parquet:"check,dict"`
	// Expected is the label that would pass, or else says what would, as in "not spam".
	Expected *string `parquet:"expected,dict"`
	// Predicted, Confidence and Score are of the edited text, if there is one. OriginalPredicted, OriginalConfidence and OriginalScore are then of
	// the text.
	Predicted          *string  `parquet:"predicted,dict"`
	Confidence         *float64 `parquet:"confidence"`
	Score              *float64 `parquet:"score"`
	OriginalPredicted  *string  `parquet:"original_predicted,dict"`
	OriginalConfidence *float64 `parquet:"original_confidence"`
	OriginalScore      *float64 `parquet:"original_score"`
	// Shift is how much likelier the edit made the label.
	Shift *float64 `parquet:"shift"`
	// Passed is false if the model gave no answer, and null for a row that expects nothing.
	Passed *bool `parquet:"passed"`
	// Known says that the suite marks it as a known failure.
	Known bool `parquet:"known"`
}
