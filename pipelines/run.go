package pipelines

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/internal/version"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// A run is a job on its way: checked, claimed, planned, computed, published.
type run struct {
	Job
	dir         workdir.Dir
	manifest    rundir.Manifest
	input       input
	splits      []dataset.Split
	cost        cost
	chunks      []chunk
	estimate    Estimate
	rehearsing  bool
	dataflowJob []byte
	// caveat follows the estimate.
	caveat string
	// ifForeign is the warning for texts that are not English.
	ifForeign string
	lever     lever
	tally     metrics.Tally
	// tried are the sorted keys of rows to leave out.
	tried []uint64
	// opaque are the classifiers, by role, that have no files.
	opaque map[string]*opaqueClassifier
	// alsoReads are further things that the output must not overlap.
	alsoReads []ownership.Source
	// sampledRepeats says that a row of the sample has an equal.
	sampledRepeats bool
	// prepare, if set, goes on from the staged chunks to what the estimate needs.
	prepare func(context.Context, workdir.Dir) error
}

// tablesOf are the tables that each command may write.
var tablesOf = map[string][]string{
	"predict":     {"predictions", "summary"},
	"rubbish":     {"rubbish", "cues", "paths", "summary"},
	"sensitivity": {"words", "perturbations", "summary"},
	"transfer":    {"transfers", "summary"},
}

// bareRun has no input or model yet.
func bareRun(job Job, command string) (*run, error) {
	job.OutputFormat = cmp.Or(job.OutputFormat, table.Parquet)
	if err := job.Validate(); err != nil {
		return nil, err
	}
	output, err := store.At(job.Output)
	if err != nil {
		return nil, err
	}
	claim := rundir.Claim{
		FormatVersion: rundir.FormatVersion, Command: command, Models: map[string]models.Spec{}, Tags: job.Tags, OutputFormat: string(job.OutputFormat),
		Writes: tablesOf[command], Versions: today,
	}
	return &run{
		Job: job, dir: workdir.Dir{Location: output.Location()}, opaque: map[string]*opaqueClassifier{},
		manifest: rundir.Manifest{Claim: claim, Reproducible: true, DrivelVersion: version.String(), CommandLine: job.CommandLine},
	}, nil
}

// newRun checks a job against its input and model. settings are the command's
// own, as structs whose JSON goes into the manifest.
func newRun(ctx context.Context, job Job, command string, settings ...any) (*run, error) {
	r, err := bareRun(job, command)
	if err != nil {
		return nil, err
	}
	// The model is opened as late as the input allows, so that a mistake in that costs no download.
	data, splits, err := dataset.OpenFor(ctx, job.Input, job.Data, func() (dataset.Labels, error) { return r.openModel(ctx) })
	if err != nil {
		return nil, err
	}
	r.input = input{Data: data}
	r.splits = splits
	r.manifest.InputFolder = data.Folder
	if err := r.resolveOnlyLabel(data.Labels); err != nil {
		return nil, err
	}
	if job.CoverLabels && data.Options.LabelColumn == "" && !job.inAudit {
		progress.Warnf(ctx, "--cover-labels has no effect, since no column is taken as labels; name one with --label-column.")
	}
	for _, s := range r.splits {
		if s.From == 0 {
			r.manifest.Inputs = append(r.manifest.Inputs, rundir.Input{Name: s.File, Size: s.Size, Version: s.Version})
		}
	}
	r.manifest.Settings, err = flatten(append(settings, data.Options, r.selection()))
	return r, err
}

// openModel pins the classifier, and gives its labels.
func (r *run) openModel(ctx context.Context) (dataset.Labels, error) {
	spec, model, err := openClassifier(ctx, r.Model)
	if err != nil {
		return dataset.Labels{}, err
	}
	profile := models.ProfileOf(model)
	r.Model = spec
	r.cost = cost{SecondsPerToken: profile.SecondsPerToken, MaxTokens: profile.MaxTokens}
	r.manifest.Labels = model.Labels()
	r.addClassifier("model", spec, profile)
	return labelsOf(model), nil
}

func openClassifier(ctx context.Context, spec models.Spec) (pinned models.Spec, _ models.Classifier, err error) {
	if pinned, err = models.ResolveClassifier(ctx, spec); err != nil {
		return pinned, nil, err
	}
	model, err := models.OpenClassifier(ctx, pinned)
	return pinned, model, err
}

func labelsOf(model models.Classifier) dataset.Labels {
	profile := models.ProfileOf(model)
	return dataset.Labels{Names: model.Labels(), Synonyms: profile.Synonyms, Unnumbered: profile.Unnumbered}
}

// addModel pins a further model, and enters it in the manifest under its flag's name.
func addModel[M any](
	ctx context.Context, r *run, role string, spec models.Spec,
	resolve func(context.Context, models.Spec) (models.Spec, error), open func(context.Context, models.Spec) (M, error),
) (models.Spec, error) {
	if spec.URI == "" {
		return spec, fault.Invalid("--%s is empty; give a Hub name or a folder", role)
	}
	spec, err := resolve(ctx, spec)
	if err != nil {
		return spec, fmt.Errorf("--%s: %w", role, err)
	}
	model, err := open(ctx, spec)
	r.manifest.Models[role], r.manifest.Reproducible = spec, r.manifest.Reproducible && models.ProfileOf(model).Reproducible
	return spec, err
}

func (r *run) resolveOnlyLabel(labels dataset.Labels) error {
	if r.OnlyLabel == "" {
		return nil
	}
	name, ok := labels.Find(r.OnlyLabel)
	var c fault.Checks
	c.Require(ok, "--only-label is %q, but the model's labels are %q", r.OnlyLabel, labels.Names)
	c.Require(r.input.Data.Options.LabelColumn != "", "--only-label needs gold labels; name their column with --label-column")
	r.OnlyLabel = name
	return c.Err()
}

// flatten merges the JSON of structs.
func flatten(structs []any) (map[string]any, error) {
	all := map[string]any{}
	for _, s := range structs {
		data, err := json.Marshal(s)
		if err != nil {
			return nil, err
		}
		d := json.NewDecoder(bytes.NewReader(data))
		d.UseNumber()
		if err := d.Decode(&all); err != nil {
			return nil, err
		}
	}
	return all, nil
}
