// Package schemas holds drivel's row types. One struct defines each table, for
// Beam, Parquet and Arrow alike.
//
// A nil pointer is a null: the value does not apply. Offsets are UTF-8 bytes
// into Text, and labels are the model's names for them.
package schemas

// Run is the columns that every table has. They are filled in when it is published.
type Run struct {
	RunID string            `parquet:"run_id,dict"`
	Tags  map[string]string `parquet:"tags"`
}

// Stamp sets the run's columns.
func (r *Run) Stamp(run Run) { *r = run }

// Source says which input row a result is for.
type Source struct {
	// RowIndex must differ between any two rows of a pipeline. The transforms for words refer to rows by it alone.
	RowIndex int64             `parquet:"row_index"`
	ID       *string           `parquet:"id"`
	Kept     map[string]string `parquet:"kept"`
}

// A Row is one input text.
type Row struct {
	Source
	Text string
	// Context is the first text of a pair, or empty.
	Context string `json:",omitempty"`
	// Label is the gold label, or empty.
	Label string `json:",omitempty"`
	// Weight is how many of the input's rows a sampled one stands for. It is 0 where there is no sample.
	Weight float64 `json:",omitempty"`
	// LabelValue is the label as its file has it. It does not travel with the row.
	LabelValue string `json:"-"`
	// Place, if not 0, is where dataset.RowsFrom can start on the row. It does not travel either.
	Place int64 `json:"-"`
	// Fault says why the row could not be read, or is empty.
	Fault string `json:",omitempty"`
}

// The values of the status column.
const (
	StatusOK                = "ok"
	StatusMisclassified     = "misclassified"
	StatusNoModifiableWords = "no_modifiable_words"
	// StatusUnedited is a row that was searched, and lost its label with every edit that was tried.
	StatusUnedited = "unedited"
	StatusEmpty    = "empty"
	StatusError    = "error"
)

// Example is an input row and what became of it.
type Example struct {
	Source
	Status  string  `parquet:"status,dict"`
	Reason  *string `parquet:"reason"`
	Text    *string `parquet:"text"`
	Context *string `parquet:"context"`
	Label   *string `parquet:"label,dict"`
	// Weight is how many of the input's rows a sampled one stands for.
	Weight *float64 `parquet:"weight" json:",omitempty"`
}

// Abstained is the label of a model whose confidence is under its floor.
const Abstained = "(abstained)"

// A Prediction is a row of the predictions table. One that is ok has no Predicted if the model abstained.
type Prediction struct {
	Run
	Example
	Predicted     *string   `parquet:"predicted,dict"`
	Confidence    *float64  `parquet:"confidence"`
	Probabilities []float64 `parquet:"probabilities,list,optional"`
	Truncated     *bool     `parquet:"truncated"`
	// Score is a regression head's, which has no Confidence or Probabilities.
	Score *float64 `parquet:"score" json:",omitempty"`
	// Labels are a multi-label model's. Predicted is then the likeliest that applies, if any does.
	Labels []LabelProbability `parquet:"labels,list,optional" json:",omitempty"`
}

// A LabelProbability is one of a multi-label model's sigmoids.
type LabelProbability struct {
	Label       string  `parquet:"label,dict"`
	Probability float64 `parquet:"probability"`
	// Applies says that it is above the threshold.
	Applies bool `parquet:"applies"`
}

// Rubbish is a row of the rubbish table.
type Rubbish struct {
	Run
	Example
	OriginalPredicted  *string   `parquet:"original_predicted,dict"`
	OriginalConfidence *float64  `parquet:"original_confidence"`
	OriginalMargin     *float64  `parquet:"original_margin"`
	RubbishText        *string   `parquet:"rubbish_text"`
	Confidence         *float64  `parquet:"confidence"`
	RandomPredicted    *string   `parquet:"random_predicted,dict"`
	RandomConfidence   *float64  `parquet:"random_confidence"`
	RandomMargin       *float64  `parquet:"random_margin"`
	WordCount          *int64    `parquet:"word_count"`
	Modifiable         *int64    `parquet:"modifiable"`
	Modified           *int64    `parquet:"modified"`
	ModificationRate   *float64  `parquet:"modification_rate"`
	Similarity         *float64  `parquet:"similarity"`
	Queries            *int64    `parquet:"queries"`
	Capped             *bool     `parquet:"capped"`
	Truncated          *bool     `parquet:"truncated"`
	Edits              []Edit    `parquet:"edits,list,optional"`
	GenerationFitness  []float64 `parquet:"generation_fitness,list,optional"`
	// Margin is the rubbish's, as OriginalMargin is the text's.
	Margin *float64 `parquet:"margin"`
	// The scores are a regression head's, which has no confidences.
	OriginalScore *float64 `parquet:"original_score" json:",omitempty"`
	Score         *float64 `parquet:"score" json:",omitempty"`
	RandomScore   *float64 `parquet:"random_score" json:",omitempty"`
}

// An Edit replaces one word, or removes it with the space after it.
type Edit struct {
	StartByte   int64  `parquet:"start_byte"`
	EndByte     int64  `parquet:"end_byte"`
	Original    string `parquet:"original"`
	Replacement string `parquet:"replacement"`
}

// A Metric is a row of the summary table. Low and High bound a 95% interval.
type Metric struct {
	Run    `json:"-"`
	Metric string   `parquet:"metric" json:"metric"`
	Label  *string  `parquet:"label"  json:"label"`
	Value  *float64 `parquet:"value"  json:"value"`
	Low    *float64 `parquet:"low"    json:"low"`
	High   *float64 `parquet:"high"   json:"high"`
	N      int64    `parquet:"n"      json:"n"`
	// Model is set only for a transfer, which has each metric once for each model.
	Model *string `parquet:"model" json:"model,omitempty"`
}
