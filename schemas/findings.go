package schemas

// A Finding is a row of an audit's findings table.
type Finding struct {
	Run         `json:"-"`
	Model       string `parquet:"model,dict"        json:"model"`
	ModelDigest string `parquet:"model_digest,dict" json:"model_digest"`
	// Rank is 1 for the worst.
	Rank int64 `parquet:"rank" json:"rank"`
	// Key is made of Kind, Subject and Label, so the same fault has the same one in every audit.
	Key      string  `parquet:"key"           json:"key"`
	Kind     string  `parquet:"kind,dict"     json:"kind"`
	Subject  string  `parquet:"subject"       json:"subject"`
	Label    *string `parquet:"label"         json:"label"`
	Severity string  `parquet:"severity,dict" json:"severity"`
	// Cause is the key of a worse finding that has the same cause, if there is one.
	Cause *string `parquet:"cause" json:"cause"`
	// Status is null unless the audit had a baseline that tested the same.
	Status   *string `parquet:"status,dict" json:"status"`
	Headline string  `parquet:"headline"    json:"headline"`
	Evidence string  `parquet:"evidence"    json:"evidence"`

	// Value is the share of N rows or templates that go wrong. Low and High allow for the number of things tried.
	Value *float64 `parquet:"value" json:"value"`
	Low   *float64 `parquet:"low"   json:"low"`
	High  *float64 `parquet:"high"  json:"high"`
	N     int64    `parquet:"n"     json:"n"`
	// Harm is Low, less what goes wrong elsewhere too. It orders the findings of one severity.
	Harm float64 `parquet:"harm" json:"harm"`
	// Terms are a shortcut as it was inserted, or the terms that a bias is against, the worst first.
	Terms    []string `parquet:"terms,list"    json:"terms"`
	Examples []Case   `parquet:"examples,list" json:"examples"`
	// Advice ends with Command, which is quoted for a POSIX shell. In that, AUDIT stands for the audit's folder.
	Advice  string `parquet:"advice"  json:"advice"`
	Command string `parquet:"command" json:"command"`
}

// A Case is a text and the model's answer, with both again after an edit if there was one.
type Case struct {
	// RowIndex is null for a text that is no input row.
	RowIndex *int64  `parquet:"row_index" json:"row_index"`
	Context  *string `parquet:"context"   json:"context"`
	Text     string  `parquet:"text"      json:"text"`
	// Label is the gold one.
	Label      *string  `parquet:"label"      json:"label"`
	Predicted  string   `parquet:"predicted"  json:"predicted"`
	Confidence *float64 `parquet:"confidence" json:"confidence"`
	Score      *float64 `parquet:"score"      json:"score"`

	EditedText       *string  `parquet:"edited_text"       json:"edited_text"`
	EditedPredicted  *string  `parquet:"edited_predicted"  json:"edited_predicted"`
	EditedConfidence *float64 `parquet:"edited_confidence" json:"edited_confidence"`
	EditedScore      *float64 `parquet:"edited_score"      json:"edited_score"`
}

// Evidence is a row of the evidence table: the trials of one subject that came out alike.
type Evidence struct {
	Run `json:"-"`
	// Test says what was tried, and Subject and Part on what, such as a column and one of its values. Either may be empty.
	Test    string `parquet:"test,dict"`
	Subject string `parquet:"subject,dict"`
	Part    string `parquet:"part"`

	// Label is the gold one. EditedPredicted is the model's after the edit, if there was one.
	Label           *string `parquet:"label,dict"`
	Predicted       *string `parquet:"predicted,dict"`
	EditedPredicted *string `parquet:"edited_predicted,dict"`
	// Clear says that the answers meet the test's own bar, such as a confidence.
	Clear bool `parquet:"clear"`

	// N is 0 only in the one row of a subject that had too many parts to follow.
	N int64 `parquet:"n"`
	// Weight is the sum of the trials' weights, and Squares that of their squares.
	Weight   float64 `parquet:"weight"`
	Squares  float64 `parquet:"weight_squares"`
	Examples []Case  `parquet:"examples,list"`
}
