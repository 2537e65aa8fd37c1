package schemas

// A Finding is one thing that an audit found. The worst comes first.
type Finding struct {
	Run `json:"-"`
	// Model is the classifier's short name, or the tag of that name. ModelDigest changes with its files or, if it has none, with its answers.
	Model       string `parquet:"model,dict"        json:"model"`
	ModelDigest string `parquet:"model_digest,dict" json:"model_digest"`
	// Rank is 1 for the worst.
	Rank int64 `parquet:"rank" json:"rank"`
	// Key is made of Kind, Subject and Label, so the same fault has the same one in every audit. The subject is a word, an edit, a group or a
	// slice.
	Key     string  `parquet:"key"           json:"key"`
	Kind    string  `parquet:"kind,dict"     json:"kind"`
	Subject string  `parquet:"subject"       json:"subject"`
	Label   *string `parquet:"label"         json:"label"`
	// Severity is high, medium, low or info.
	Severity string `parquet:"severity,dict" json:"severity"`
	// Cause is the key of a worse finding that has the same cause.
	Cause *string `parquet:"cause" json:"cause"`
	// Status is new, still there or fixed. It is null unless a baseline tested the same.
	Status *string `parquet:"status,dict" json:"status"`
	// Headline is the finding in a sentence, and Evidence its figures in a few more.
	Headline string `parquet:"headline"    json:"headline"`
	Evidence string `parquet:"evidence"    json:"evidence"`
	// Value is the share of N rows or templates that go wrong. Low and High allow for the number of things tried.
	Value *float64 `parquet:"value" json:"value"`
	Low   *float64 `parquet:"low"   json:"low"`
	High  *float64 `parquet:"high"  json:"high"`
	N     int64    `parquet:"n"     json:"n"`
	// Harm is Low, less what goes wrong elsewhere too. It decides the severity, and the order within one.
	Harm float64 `parquet:"harm" json:"harm"`
	// Terms are the words that it is about, the worst first.
	Terms []string `parquet:"terms,list"    json:"terms"`
	// Examples are a few.
	Examples []Case `parquet:"examples,list" json:"examples"`
	// Advice ends with Command, which is quoted for a POSIX shell. In both, AUDIT stands for the audit's folder, which drivel fills in when it
	// prints them.
	Advice  string `parquet:"advice"  json:"advice"`
	Command string `parquet:"command" json:"command"`
}

// A Case is a text and the model's answer, with both again after an edit if there was one.
type Case struct {
	// RowIndex is null for a text that is no input row.
	RowIndex *int64 `parquet:"row_index" json:"row_index"`
	// Context is a pair's first text, and Text its second or only one.
	Context *string `parquet:"context"   json:"context"`
	Text    string  `parquet:"text"      json:"text"`
	// Label is the gold one.
	Label *string `parquet:"label"      json:"label"`
	// Predicted, Confidence and Score are the model's answer.
	Predicted  string   `parquet:"predicted"  json:"predicted"`
	Confidence *float64 `parquet:"confidence" json:"confidence"`
	Score      *float64 `parquet:"score"      json:"score"`
	// EditedText got the answer EditedPredicted, EditedConfidence and EditedScore.
	EditedText       *string  `parquet:"edited_text"       json:"edited_text"`
	EditedPredicted  *string  `parquet:"edited_predicted"  json:"edited_predicted"`
	EditedConfidence *float64 `parquet:"edited_confidence" json:"edited_confidence"`
	EditedScore      *float64 `parquet:"edited_score"      json:"edited_score"`
}

// Evidence counts the trials of one subject that came out alike. A trial is a text that was tried, with any edit of it. Findings are made from
// these.
type Evidence struct {
	Run `json:"-"`
	// Test says what was tried, in names that may change. Subject and Part say on what, such as a column and one of its values. Either may be
	// empty.
	Test    string `parquet:"test,dict"`
	Subject string `parquet:"subject,dict"`
	Part    string `parquet:"part"`
	// Label is the gold one, and Predicted the model's. EditedPredicted is the model's after the edit, if there was one.
	Label           *string `parquet:"label,dict"`
	Predicted       *string `parquet:"predicted,dict"`
	EditedPredicted *string `parquet:"edited_predicted,dict"`
	// Clear says that the answers meet the test's own bar, such as a confidence of 90% for rubbish.
	Clear bool `parquet:"clear"`
	// N counts the trials. It is 0 only in the one row of a subject that had too many parts to follow.
	N int64 `parquet:"n"`
	// Weight is the sum of their weights, and Squares that of the squares of those.
	Weight  float64 `parquet:"weight"`
	Squares float64 `parquet:"weight_squares"`
	// Examples are a few of them.
	Examples []Case `parquet:"examples,list"`
}
