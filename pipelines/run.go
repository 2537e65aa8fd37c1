package pipelines

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/metrics"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/internal/workdir"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/models"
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
	// prepare, if set, goes on from the staged chunks to what the estimate needs.
	prepare func(context.Context, workdir.Dir) error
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
	}
	return &run{
		Job: job, dir: workdir.Dir{Location: output.Location()}, tally: metrics.Tally{},
		manifest: rundir.Manifest{Claim: claim, Reproducible: true, Tables: map[string]rundir.Table{}},
	}, nil
}

// newRun checks a job against its input and model. settings are the command's
// own, as structs whose JSON goes into the manifest.
func newRun(ctx context.Context, job Job, command string, settings ...any) (*run, error) {
	r, err := bareRun(job, command)
	if err != nil {
		return nil, err
	}
	// The input comes first, so that a mistake in it costs no download.
	data, splits, err := dataset.Open(ctx, job.Input, job.Data)
	if err != nil {
		return nil, err
	}
	r.input, r.splits = input{Data: data}, splits
	if r.Model, err = models.ResolveClassifier(ctx, job.Model); err != nil {
		return nil, err
	}
	model, err := models.OpenClassifier(ctx, r.Model)
	if err != nil {
		return nil, err
	}
	profile := models.ProfileOf(model)
	labels := dataset.Labels{Names: model.Labels(), Synonyms: profile.Synonyms, Unnumbered: profile.Unnumbered}
	if err := errors.Join(data.SetLabels(labels), r.resolveOnlyLabel(labels)); err != nil {
		return nil, err
	}
	r.cost = cost{SecondsPerToken: profile.SecondsPerToken, MaxTokens: profile.MaxTokens}
	m := &r.manifest
	m.Labels, m.Reproducible, m.Models["model"], m.InputFolder = model.Labels(), profile.Reproducible, r.Model, data.Folder
	for _, s := range r.splits {
		if s.From == 0 {
			r.manifest.Inputs = append(r.manifest.Inputs, rundir.Input{Name: s.File, Size: s.Size, Version: s.Version})
		}
	}
	r.manifest.Settings, err = flatten(append(settings, data.Options, r.selection()))
	return r, err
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
