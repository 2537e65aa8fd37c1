// Package rundir opens the folder of a finished run. Package table reads its tables.
package rundir

import (
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/models"
)

// FormatVersion is the version of the folder's layout and tables.
const FormatVersion = 1

// A Claim is everything that makes two commands the same run.
type Claim struct {
	// FormatVersion is 1, and Command is the job's name.
	FormatVersion int    `json:"format_version"`
	Command       string `json:"command"`
	// Settings are those that affect results, with the columns that were chosen.
	Settings map[string]any `json:"settings"`
	// Models are pinned, each with its uri, digest, precision and options, and never a token. Their roles are model, scout for its int8 copy,
	// mlm, judge, embedder and similarity-model, or "model 1" and so on in a transfer.
	Models map[string]models.Spec `json:"models"`
	// InputFolder is only a record: a dataset that has moved is still the same.
	InputFolder string `json:"input_folder"`
	// Inputs have each file's name, size and version, which is its modification time or an object store's tag.
	Inputs []Input `json:"inputs"`
	// Tags and OutputFormat are as they were given.
	Tags         map[string]string `json:"tags"`
	OutputFormat string            `json:"output_format"`
	// Against are the files of a further input, such as the training set that an audit held these rows against.
	Against []Input `json:"against,omitempty"`
	// Writes names the tables that the run may write.
	Writes []string `json:"writes,omitempty"`
	// Versions say which form the run has of each rule that has more than one.
	Versions Versions `json:"versions,omitzero"`
	// WorkVersion is that of the saved work of an unfinished run. Only a release with the same goes on from it.
	WorkVersion int `json:"work_version,omitempty"`
	// Answers has, by role, what each classifier whose files drivel cannot see made of a few fixed texts.
	Answers map[string][]Answer `json:"answers,omitempty"`
}

// Versions say which form a run has of each rule that has more than one. One that is left out has the first.
type Versions struct {
	// DataDigest is 2 where it does not depend on how the rows are ordered or divided among files.
	DataDigest int `json:"data_digest,omitempty"`
	// Sample is 2 where rows are drawn, and not texts with all their copies. It is 3 where they have weights.
	Sample int `json:"sample,omitempty"`
	// Defaults is 2 where an audit has more jobs than rubbish and sensitivity, and searches 100 rows of long texts.
	Defaults int `json:"defaults,omitempty"`
	// Splits is 2 where a file of lines of 128 MiB or more is read in pieces, which gives it another input_digest.
	Splits int `json:"splits,omitempty"`
}

// An Answer is a classifier's label for a text, and that label's probability. It is zero for a text that was refused.
type Answer struct {
	Label      string  `json:"label"`
	Confidence float64 `json:"confidence"`
}

// An Input is one file of the dataset.
type Input struct {
	Name    string `json:"name"`
	Size    int64  `json:"size"`
	Version string `json:"version"`
}

// A Manifest describes a finished run. It is written last, so a run without one is unfinished.
type Manifest struct {
	// RunID is the one in its tables.
	RunID string `json:"run_id"`
	Claim
	// Labels are the classifier's, in the order of the probabilities column.
	Labels []string `json:"labels"`
	// Reproducible is false if a back end may answer differently another time.
	Reproducible bool `json:"reproducible"`
	// InputDigest is of the rows as they were read, file by file.
	InputDigest string `json:"input_digest"`
	// DataDigest is of their texts and the label column's own values, so it is the same for every model.
	DataDigest string `json:"data_digest"`
	// GoldScheme is how gold values were matched to the classifier's labels.
	GoldScheme labels.Scheme `json:"gold_scheme,omitzero"`
	// LabelValues gives the model's name for each of those values.
	LabelValues map[string]string `json:"label_values"`
	// InputRows and SelectedRows count those that there were, and those that were used.
	InputRows    int64 `json:"input_rows"`
	SelectedRows int64 `json:"selected_rows"`
	// Tables have the rows and parts of each.
	Tables map[string]Table `json:"tables"`
	// Repeats count, by table, the texts that were asked again and those that then flipped. A run has them only if its model was seen to give one text different answers.
	Repeats map[string]Repeats `json:"repeats,omitempty"`
	// SuggestedLabelMap is a value for --label-map, if the gold labels seem to be in another order than the model's.
	SuggestedLabelMap string `json:"suggested_label_map,omitempty"`
	// Warnings are the doubts that the run raised about its input or its figures.
	Warnings []string `json:"warnings,omitempty"`
	// DrivelVersion is that of the module which finished the run.
	DrivelVersion string `json:"drivel_version,omitempty"`
	// CommandLine is the one that finished it, with no password or query in any URL.
	CommandLine []string `json:"command_line,omitempty"`
	// WorkingFolder is where that was given.
	WorkingFolder string `json:"working_folder,omitempty"`
}

// A Table is a folder of parts.
type Table struct {
	Rows  int64    `json:"rows"`
	Parts []string `json:"parts"`
}

// Repeats count the texts of a table that the model was Asked about again, and those that then Flipped to another label.
type Repeats struct {
	Asked   int64 `json:"asked"`
	Flipped int64 `json:"flipped"`
}
