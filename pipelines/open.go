package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/drivel-go/drivel/internal/align"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/secret"
	"github.com/drivel-go/drivel/internal/suggest"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/choose"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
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
	var model identity.Model
	data, splits, err := dataset.OpenFor(ctx, j.Input, j.Data, func() (_ dataset.Labels, err error) {
		if j.Model.URI == "" {
			return dataset.Labels{AreAsWritten: true}, nil
		}
		if j.whileOpening != nil {
			j.whileOpening()
		}
		model, err = j.openClassifier(ctx, j.Model)
		return model.Profile.Scheme, err
	})
	if err != nil {
		return run.Basis{}, err
	}
	var calls int64
	if j.Model.URI != "" {
		if model, calls, err = lineUp(ctx, model, align.Aligner{Data: data, Splits: splits}); err != nil {
			return run.Basis{}, err
		}
	}
	selection, err := j.selection(data.Labels)
	if j.OnlyLabel != "" && data.Options.LabelColumn == "" {
		err = errors.Join(err, fault.Flag("only-label", "needs gold labels; name their column with --label-column"))
	}
	input := run.DatasetInput(j.Input, data, splits)
	basis := run.Basis{Output: j.Output, Input: input, Selection: selection, Data: &data.Options, Labels: model.Labels, HasWorkersElsewhere: j.Runner.Remote(), OpeningCalls: calls}
	basis.Model = basis.Shipped(model)
	return basis, err
}

// lineUp asks the model about some rows, where names cannot say which column or gold number is which label.
func lineUp(ctx context.Context, model identity.Model, aligner align.Aligner) (_ identity.Model, calls int64, err error) {
	aligner.Model = model.Spec
	if err := aligner.OrderColumns(ctx); err != nil {
		return model, 0, err
	}
	if err := aligner.SettleFlags(ctx); err != nil {
		return model, 0, err
	}
	if model.Spec.Options[models.OptionColumns] != aligner.Model.Options[models.OptionColumns] {
		model, err = identity.OpenClassifier(ctx, aligner.Model)
	}
	return model, aligner.Calls, err
}

// openClassifier shares out a limit on requests among the job's workers.
func (j Job) openClassifier(ctx context.Context, spec models.Spec) (_ identity.Model, err error) {
	// A token that was given in place of its name must go no further, even if no model here needs it.
	if spec.HubTokenFrom != "" {
		if _, err := secret.Read(ctx, spec.HubTokenFrom); err != nil {
			return identity.Model{}, fault.InFlag("hub-token-from", fmt.Errorf("--hub-token-from: %w", err))
		}
	}
	if spec.HTTP.TotalRate > 0 && spec.HTTP.Processes == 0 {
		if spec.HTTP.Processes, err = j.mostWorkers(); err != nil {
			return identity.Model{}, err
		}
	}
	return identity.OpenClassifier(ctx, spec)
}

// mostWorkers counts processes. Flink starts at most one for each task slot, and Dataflow one for each machine.
func (j Job) mostWorkers() (int, error) {
	most, flag := 1, ""
	switch j.Runner.Runner {
	case "flink":
		most, flag = j.Runner.Parallelism, "parallelism"
	case "dataflow":
		most, flag = int(j.Runner.Dataflow.MaxWorkers), "dataflow-max-workers"
	}
	if most == 0 {
		return 0, fault.Flag("http-total-rate", "is shared out among the most workers that a job may have; say how many with --%s", flag)
	}
	return most, nil
}

// selection spells OnlyLabel as the labels do.
func (j Job) selection(known dataset.Labels) (choose.Selection, error) {
	s := choose.Selection{MaxWords: j.MaxTextWords, Sample: j.Sample, CoverLabels: j.CoverLabels, Seed: j.Seed}
	if j.OnlyLabel == "" {
		return s, nil
	}
	name, found := known.Named(j.OnlyLabel)
	if !found {
		name, found = known.Find(j.OnlyLabel)
	}
	if isKept := j.Data.LabelMap[j.OnlyLabel] == j.OnlyLabel || known.AreAsWritten; !found && isKept {
		name, found = j.OnlyLabel, true
	}
	if !found {
		return s, fault.Flag("only-label", "is %q, but the model's labels are %q%s", j.OnlyLabel, known.Names, suggest.Ending(j.OnlyLabel, known.Names))
	}
	s.OnlyLabel = name
	return s, nil
}

// execute leaves one run in the job's Output.
func (j Job) execute(ctx context.Context, t run.Task) (*Result, error) {
	if err := checkDefaults(j.DefaultLabels, t.Labels); err != nil {
		return nil, err
	}
	if len(j.DefaultLabels) > 0 {
		t.Settings = append(t.Settings, map[string][]string{review.DefaultsSetting: j.DefaultLabels})
	}
	outcomes, err := run.Execute(ctx, j.config(t.Kind.Name), t)
	if err != nil {
		return nil, err
	}
	return resultOf(outcomes[0]), nil
}

func (j Job) format() table.Format { return cmp.Or(j.OutputFormat, table.Parquet) }

func (j Job) config(command string) run.Config {
	return run.Config{
		Command: command, Output: j.Output, Format: j.format(),
		Tags: j.Tags, CommandLine: j.CommandLine, Overwrite: j.Overwrite, DryRun: j.DryRun, Runner: j.Runner,
		AnswerTolerance: j.AnswerTolerance,
	}
}

func resultOf(o run.Result) *Result {
	return &Result{Estimate: (*Estimate)(o.Estimate), Manifest: o.Manifest, DataflowJob: o.DataflowJob}
}

// checkDefaults finds before the work what the findings would only after it.
func checkDefaults(defaults, all []string) error {
	for _, label := range defaults {
		if all != nil && labels.Index(all, label) < 0 {
			return fault.Flag("default-label", "is %q, but the model's labels are %q%s", label, all, suggest.Ending(label, all))
		}
	}
	return nil
}
