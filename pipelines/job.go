// Package pipelines holds drivel's jobs. Each checks its configuration, says which
// transforms its rows go through, and leaves a run's folder that a later call
// with the same Job resumes.
package pipelines

import (
	"encoding/json"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/runners"
)

// ErrInvalid matches an error that lies in the job, its input or its model, and
// that trying again cannot cure.
var ErrInvalid = fault.ErrInvalid

// A Job is what all pipelines are told.
type Job struct {
	// Input is a file, folder or glob.
	Input string
	Data  dataset.Options
	// OnlyLabel keeps the rows with this gold label.
	OnlyLabel string
	// MaxTextWords, if not 0, keeps the rows whose text has at most that many words.
	MaxTextWords int
	// Sample, if not 0, keeps that many rows, drawn by a seeded hash of their id, or
	// else of their text. A repeated text gets its share of them.
	Sample int
	// CoverLabels shares half of a Sample equally among the gold labels, however rare. The rows' weights make up for that.
	CoverLabels bool
	Seed        uint64
	Model       models.Spec
	// DefaultLabels are the harmless ones, to which nonsense may rightly fall. The others are guarded. They change only how a run is judged.
	DefaultLabels []string

	// AnswerTolerance, if not 0, is how far a model without files may move a probability during a run, and still count as the same.
	AnswerTolerance float64
	// Output is the run's folder.
	Output string
	// OutputFormat is Parquet by default.
	OutputFormat table.Format
	// Tags go into every row of every table.
	Tags map[string]string
	// Overwrite replaces a different or finished run in Output.
	Overwrite bool
	// DryRun checks the job and estimates its cost, and leaves Output alone.
	DryRun bool
	Runner runners.Options
	// CommandLine goes into the manifest as it is, so it must hold no secret.
	CommandLine []string

	// needsNoModel is set by a job that can do without.
	needsNoModel bool
	// whileOpening, if set, is called just before the classifier is opened.
	whileOpening func()
}

// A Result is what a job came to.
type Result struct {
	// Estimate is nil if the run had finished before.
	Estimate *Estimate
	// Manifest is nil after a dry run, unless Output holds that run, finished.
	Manifest *rundir.Manifest
	// DataflowJob is the first job that a dry run for Dataflow would have submitted.
	DataflowJob json.RawMessage
}

// An Estimate is the expected cost of a run, from the lengths of its texts and the size of its model.
type Estimate struct {
	InputRows    int64 `json:"input_rows"`
	SelectedRows int64 `json:"selected_rows"`
	Chunks       int   `json:"chunks"`
	Queries      int64 `json:"queries"`
	// MostQueries is the most texts that the classifier is sent, if it is steady and no request fails. It is 0 if there is no such ceiling.
	MostQueries int64   `json:"most_queries,omitempty"`
	CoreSeconds float64 `json:"core_seconds"`
	// Requests and Tokens are those of the queries that go to a chat model.
	Requests int64 `json:"requests,omitempty"`
	Tokens   int64 `json:"tokens,omitempty"`
	// CostUnknown says that CoreSeconds is only a guess, as it is for a model in Python or behind a URL.
	CostUnknown bool `json:"cost_unknown,omitempty"`
}

// Validate reports every bad field that shows without opening the input or the model.
func (j Job) Validate() error {
	var c fault.Checks
	c.Require(j.Input != "", "the input is empty; give a file, folder or glob")
	c.RequireFlag("model", j.Model.URI != "" || j.needsNoModel, "is empty; give a Hub name, a folder, a model's file, py:FILE.py:NAME or a URL")
	c.RequireFlag("output", j.Output != "" || j.DryRun, "is empty; give a folder for the run")
	c.RequireFlag("output-format", j.OutputFormat == "" || j.OutputFormat == table.Parquet || j.OutputFormat == table.Arrow,
		"is %q; it must be parquet or arrow", j.OutputFormat)
	c.RequireFlag("sample", j.Sample >= 0, "is %d; it must not be negative", j.Sample)
	c.RequireFlag("max-text-words", j.MaxTextWords >= 0, "is %d; it must not be negative", j.MaxTextWords)
	c.RequireFlag("answer-tolerance", j.AnswerTolerance >= 0, "is %v; it must not be negative", j.AnswerTolerance)
	c.Add(j.Data.Validate())
	c.Add(j.Runner.Validate())
	return c.Err()
}
