// Package schemas holds drivel's row types. One struct defines each table, for
// Beam, Parquet and Arrow alike.
//
// A nil pointer is a null: the value does not apply. Offsets are UTF-8 bytes
// into Text, and labels are the model's names for them.
package schemas

// Run is the columns that every table has. They are filled in when it is published.
type Run struct {
	// RunID digests the rows read, the models and the settings. Paths, tags and the output's format do not change it.
	RunID string `parquet:"run_id,dict"`
	// Tags are those of --tag.
	Tags map[string]string `parquet:"tags"`
}

// Stamp sets the run's columns.
func (r *Run) Stamp(run Run) { *r = run }

// Source says which input row a result is for.
type Source struct {
	// RowIndex is its place among the input's rows, from 0, before any are selected. Files count in name order. No two rows of a pipeline may
	// share one.
	RowIndex int64 `parquet:"row_index"`
	// ID is the --id-column, as a string.
	ID *string `parquet:"id"`
	// Kept has the --keep columns, less the cells that are empty or null.
	Kept map[string]string `parquet:"kept"`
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
	// Status is ok, empty or error. A search for rubbish adds misclassified, no_modifiable_words, and unedited for a row that lost its label with
	// every edit.
	Status string `parquet:"status,dict"`
	// Reason says why it is not ok.
	Reason *string `parquet:"reason"`
	// Text is the row's, or the second of a pair whose first is Context.
	Text    *string `parquet:"text"`
	Context *string `parquet:"context"`
	// Label is the gold one.
	Label *string `parquet:"label,dict"`
	// Weight is how many of the input's rows a sampled one stands for.
	Weight *float64 `parquet:"weight" json:",omitempty"`
}

// Abstained is the label of a model whose confidence is under its floor.
const Abstained = "(abstained)"

// A Prediction is the model's answer to one input row.
type Prediction struct {
	Run
	Example
	// Predicted is the model's own decision, or the one that --threshold gives. It is null where the model abstains. Confidence is its
	// probability.
	Predicted  *string  `parquet:"predicted,dict"`
	Confidence *float64 `parquet:"confidence"`
	// Probabilities are in the order of the manifest's labels.
	Probabilities []float64 `parquet:"probabilities,list,optional"`
	// Truncated says that the model left out some of the row.
	Truncated *bool `parquet:"truncated"`
	// Score is a regression head's, or a margin. Such a model has no probabilities.
	Score *float64 `parquet:"score" json:",omitempty"`
	// Labels are a multi-label model's, without --target-label. Predicted is then the likeliest that applies, if any does.
	Labels []LabelProbability `parquet:"labels,list,optional" json:",omitempty"`
}

// A LabelProbability is one of a multi-label model's sigmoids.
type LabelProbability struct {
	// Label has this Probability, and Applies if that is above the threshold.
	Label       string  `parquet:"label,dict"`
	Probability float64 `parquet:"probability"`
	Applies     bool    `parquet:"applies"`
}

// Rubbish is what the search made of one input row.
type Rubbish struct {
	Run
	Example
	// OriginalPredicted and OriginalConfidence are the model's answer to the row. OriginalMargin is that label's lead over the next, in logits.
	OriginalPredicted  *string  `parquet:"original_predicted,dict"`
	OriginalConfidence *float64 `parquet:"original_confidence"`
	OriginalMargin     *float64 `parquet:"original_margin"`
	// RubbishText keeps that label, with this Confidence. Both are null unless the status is ok.
	RubbishText *string  `parquet:"rubbish_text"`
	Confidence  *float64 `parquet:"confidence"`
	// RandomPredicted, RandomConfidence and RandomMargin are of a text with a random substitute for every modifiable word.
	RandomPredicted  *string  `parquet:"random_predicted,dict"`
	RandomConfidence *float64 `parquet:"random_confidence"`
	RandomMargin     *float64 `parquet:"random_margin"`
	// WordCount counts all the words, Modifiable those that may be replaced, and Modified those that were. ModificationRate is the ratio of the
	// last two.
	WordCount        *int64   `parquet:"word_count"`
	Modifiable       *int64   `parquet:"modifiable"`
	Modified         *int64   `parquet:"modified"`
	ModificationRate *float64 `parquet:"modification_rate"`
	// Similarity is the cosine of the two texts' embeddings, with --similarity.
	Similarity *float64 `parquet:"similarity"`
	// Queries counts the different texts put to the model, once in each precision. Capped says that --max-queries-per-row ended the search.
	Queries *int64 `parquet:"queries"`
	Capped  *bool  `parquet:"capped"`
	// Truncated says that the model left out some of the row.
	Truncated *bool `parquet:"truncated"`
	// Edits turn the row into its rubbish.
	Edits []Edit `parquet:"edits,list,optional"`
	// GenerationFitness is the best of --method agps, at the start and after each generation, with --trace.
	GenerationFitness []float64 `parquet:"generation_fitness,list,optional"`
	// Margin is the rubbish's. A regression head's is how far its score lies from the threshold.
	Margin *float64 `parquet:"margin"`
	// OriginalScore, Score and RandomScore are such a head's.
	OriginalScore *float64 `parquet:"original_score" json:",omitempty"`
	Score         *float64 `parquet:"score" json:",omitempty"`
	RandomScore   *float64 `parquet:"random_score" json:",omitempty"`
}

// An Edit replaces one word, or removes it with the space after it.
type Edit struct {
	// StartByte and EndByte bound the Original word. An empty Replacement removes it.
	StartByte   int64  `parquet:"start_byte"`
	EndByte     int64  `parquet:"end_byte"`
	Original    string `parquet:"original"`
	Replacement string `parquet:"replacement"`
}

// A Metric is one figure of a run, over all rows or for one label.
type Metric struct {
	Run `json:"-"`
	// Metric is its name.
	Metric string `parquet:"metric" json:"metric"`
	// Label is null for all rows. A row counts under its gold label or, lacking one, its predicted label.
	Label *string `parquet:"label"  json:"label"`
	// Value has the 95% interval from Low to High, and rests on N observations.
	Value *float64 `parquet:"value"  json:"value"`
	Low   *float64 `parquet:"low"    json:"low"`
	High  *float64 `parquet:"high"   json:"high"`
	N     int64    `parquet:"n"      json:"n"`
	// Model is set only for a transfer, which has each metric once for each model.
	Model *string `parquet:"model" json:"model,omitempty"`
}
