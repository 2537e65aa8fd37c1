// Package pipelines holds drivel's jobs. Each checks its configuration, wires
// transforms into Beam pipelines, and leaves a run's folder that a later call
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
	// CoverLabels makes room in a Sample for up to 20 rows of each gold label, however rare.
	CoverLabels bool
	Seed        uint64
	Model       models.Spec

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

	// inAudit says that the audit set CoverLabels, and not the caller.
	inAudit bool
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

// Validate reports every bad field that shows without opening the input or the model.
func (j Job) Validate() error {
	var c fault.Checks
	c.Require(j.Input != "", "the input is empty; give a file, folder or glob")
	c.Require(j.Model.URI != "", "--model is empty; give a Hub name, a folder, an .onnx file or a URL")
	c.Require(j.Output != "" || j.DryRun, "--output is empty; give a folder for the run")
	c.Require(j.OutputFormat == "" || j.OutputFormat == table.Parquet || j.OutputFormat == table.Arrow,
		"--output-format is %q; it must be parquet or arrow", j.OutputFormat)
	c.Require(j.Sample >= 0, "--sample is %d; it must not be negative", j.Sample)
	c.Require(j.MaxTextWords >= 0, "--max-text-words is %d; it must not be negative", j.MaxTextWords)
	c.Add(j.Data.Validate())
	c.Add(j.Runner.Validate())
	return c.Err()
}
