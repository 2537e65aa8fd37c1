// Package run takes a job from its declaration to its tables: claim, plan, compute, publish.
// It knows no job by name. A command's tasks are branches of the same Beam jobs.
package run

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/sample"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/choose"
	"github.com/drivel-go/drivel/pipelines/internal/gauge"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/reach"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/source"
)

// A Config is what all the tasks of one command share.
type Config struct {
	// Command and Output name the Beam jobs, so that a later launch finds them.
	Command, Output string
	// Whole, if set, is what Output is to hold beside a folder for each task. AlsoReads are what it must not overlap, beside the tasks' own.
	Whole     *ownership.Output
	AlsoReads []ownership.Source
	// Begin, if set, marks that whole as unfinished. It is called once the input is known to be good, before any run is changed.
	Begin func(context.Context) error
	// Led, if set, is called once a task that Leads has finished, and before the others start.
	Led func(context.Context)
	// WasBegun says that an earlier launch did so, and did not finish.
	WasBegun bool

	Format      table.Format
	Tags        map[string]string
	CommandLine []string
	Overwrite   bool
	DryRun      bool
	Runner      runners.Options
	// AnswerTolerance is that of pipelines.Job.
	AnswerTolerance float64
}

// An Input is where the rows come from.
type Input struct {
	// Location is as the user gave it, and Folder is what the Splits' names are relative to.
	Location, Folder string
	Splits           []dataset.Split
	// Read is source.Splits, or a transform like it.
	Read func(s beam.Scope, splits beam.PCollection, digest bool) (rows, reports beam.PCollection, _ error)
	// Data is nil if the rows are not a dataset's. They then keep the RowIndex that they have.
	Data *dataset.Dataset
	// IfEmpty completes the error for an input with no rows.
	IfEmpty string
}

// DatasetInput reads a dataset that has been opened.
func DatasetInput(location string, data *dataset.Dataset, splits []dataset.Split) *Input {
	read := func(s beam.Scope, splits beam.PCollection, digest bool) (rows, reports beam.PCollection, _ error) {
		return source.Splits(s, splits, source.Params{Dataset: data, Digest: digest})
	}
	return &Input{Location: location, Folder: data.Folder, Splits: splits, Read: read, Data: data, IfEmpty: "has no rows"}
}

// A Basis is the part of a task that is the same for any job.
type Basis struct {
	// Output is the run's folder.
	Output string
	// Tasks that have the very same Input share the passes over it.
	Input     *Input
	Selection choose.Selection
	// Data is how a dataset is read, for the manifest. It is nil for another input.
	Data *dataset.Options
	// Model is the classifier under audit, if there is just one.
	Model  identity.Model
	Labels []string
	// HasWorkersElsewhere says that they may lack this machine's files.
	HasWorkersElsewhere bool
	// OpeningCalls are the rows that the model has been asked about, to line it up with the dataset.
	OpeningCalls int64
}

// Beside gives a further model the classifier's way to the Hub's token, unless it has its own.
func (b Basis) Beside(spec models.Spec) models.Spec {
	spec.HubTokenFrom = cmp.Or(spec.HubTokenFrom, b.Model.Spec.HubTokenFrom)
	return spec
}

// Shipped is a model as the run's workers find it.
func (b Basis) Shipped(m identity.Model) identity.Model {
	if b.HasWorkersElsewhere {
		m.Spec = reach.Shipped(m.Spec, b.Output)
	}
	return m
}

// A Task is one run of a job. Kind, Basis, Cost, Doing, Compute and Tables are needed.
type Task struct {
	Kind *catalog.Kind
	Basis
	// Settings are structs or maps, whose JSON goes into the manifest. A run with others is a different run.
	Settings []any
	// MoreModels are by role. One with no URI is left out.
	MoreModels map[string]identity.Model
	// AlsoReads are further things that the output must not overlap.
	AlsoReads []ownership.Source

	// Cost prices a row, which decides the chunks and the estimate.
	Cost batch.Cost
	// AsksNoRows says that it puts no row to a classifier, so that Cost prices only the time.
	AsksNoRows bool
	// Besides, if set, prices the work that does not go by rows.
	Besides func(Saved) Forecast
	// Ceiling, if set, gives the most texts that it can put to the classifier, or 0 if nothing bounds them. The default is its estimate.
	Ceiling func(selected Totals, chunks int64) int64
	// Batches bounds what it commits beside its chunks, such as a round of a search.
	Batches int64
	// Growth, if set, is about how many times its own size a row's results are. Its chunks hold so much less.
	Growth int64
	// Doing names its work while that goes on, as in "Searching".
	Doing string
	// IfNotEnglish completes a warning, if the texts do not look like English.
	IfNotEnglish string
	// CheckLabels, if set, may refuse the gold labels that the rows turn out to have, by the model's names for them.
	CheckLabels func(gold []string) error

	// Leads has it finish before the command's other tasks call a model.
	Leads bool
	// Follows, if set, is called then, and the task is planned only after that. It may give the task its sample.
	Follows func(context.Context) (map[int64]sample.Pick, error)
	// Against, if set, is a further input, which Compute or a table's Meet may read.
	Against *Input

	// Dispensable lets the command's other tasks go on if this one has too little data.
	Dispensable bool

	// Index, if set, is built before Compute, which then works on probes of its words.
	Index *Index
	// Compute is the task's branch of the compute job. It commits all that its tables are made from.
	Compute func(beam.Scope, Stages) error
	// Tables are written by workers.
	Tables []Table
	// Conclude, if set, runs on the launcher after those. It may add to the counts, and give small tables' rows.
	Conclude func(context.Context, Saved, catalog.Counts) (map[*catalog.Table]any, error)
}

// A Result is what a task came to.
type Result struct {
	// Estimate is nil if the run had finished before.
	Estimate *gauge.Estimate
	// Manifest is nil after a dry run, unless the folder holds that run, finished.
	Manifest *rundir.Manifest
	// DataflowJob is the first job that a dry run for Dataflow would have submitted.
	DataflowJob json.RawMessage
	// Witnesses are for CheckUnchanged, after any further calls.
	Witnesses []identity.Witness
	// Refusal says why a Dispensable task was not run. It then has nothing else.
	Refusal string
}
