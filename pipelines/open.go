package pipelines

import (
	"cmp"
	"context"
	"errors"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/pipelines/internal/run"
)

// runTask runs the one task that a job makes of its dataset and classifier.
func (j Job) runTask(ctx context.Context, task func(context.Context, run.Basis) (run.Task, error)) (*Result, error) {
	ctx = progress.CollectWarnings(ctx)
	basis, err := j.open(ctx)
	if err != nil {
		return nil, err
	}
	if j.CoverLabels && basis.Data.LabelColumn == "" {
		progress.Warnf(ctx, "--cover-labels has no effect, since no column is taken as labels; name one with --label-column.")
	}
	t, err := task(ctx, basis)
	if err != nil {
		return nil, err
	}
	return j.execute(ctx, t)
}

// open checks a job against its dataset and its classifier.
func (j Job) open(ctx context.Context) (run.Basis, error) {
	if err := j.Validate(); err != nil {
		return run.Basis{}, err
	}
	// The model is opened as late as the input allows, so that a mistake in that costs no download.
	var model run.Model
	data, splits, err := dataset.OpenFor(ctx, j.Input, j.Data, func() (_ dataset.Labels, err error) {
		model, err = run.OpenClassifier(ctx, j.Model)
		return model.GoldLabels(), err
	})
	if err != nil {
		return run.Basis{}, err
	}
	selection, err := j.selection(data.Labels)
	if j.OnlyLabel != "" && data.Options.LabelColumn == "" {
		err = errors.Join(err, fault.Flag("only-label", "needs gold labels; name their column with --label-column"))
	}
	input := run.DatasetInput(j.Input, data, splits)
	return run.Basis{Output: j.Output, Input: input, Selection: selection, Data: &data.Options, Model: model, Labels: model.Labels}, err
}

// selection spells OnlyLabel as the labels do.
func (j Job) selection(labels dataset.Labels) (run.Selection, error) {
	s := run.Selection{MaxWords: j.MaxTextWords, Sample: j.Sample, CoverLabels: j.CoverLabels, Seed: j.Seed}
	if j.OnlyLabel == "" {
		return s, nil
	}
	name, found := labels.Find(j.OnlyLabel)
	if !found {
		return s, fault.Flag("only-label", "is %q, but the model's labels are %q", j.OnlyLabel, labels.Names)
	}
	s.OnlyLabel = name
	return s, nil
}

// execute leaves one run in the job's Output.
func (j Job) execute(ctx context.Context, t run.Task) (*Result, error) {
	outcomes, err := run.Execute(ctx, j.config(t.Kind.Name), t)
	if err != nil {
		return nil, err
	}
	return resultOf(outcomes[0]), nil
}

func (j Job) config(command string) run.Config {
	return run.Config{
		Command: command, Output: j.Output, Format: cmp.Or(j.OutputFormat, table.Parquet),
		Tags: j.Tags, CommandLine: j.CommandLine, Overwrite: j.Overwrite, DryRun: j.DryRun, Runner: j.Runner,
	}
}

func resultOf(o run.Result) *Result {
	return &Result{Estimate: (*Estimate)(o.Estimate), Manifest: o.Manifest, DataflowJob: o.DataflowJob}
}
