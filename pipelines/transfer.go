package pipelines

import (
	"cmp"
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/labels"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/transfer"
)

// A Target is a model on which to try a run's rubbish.
type Target struct {
	// Name is what the tables call it. The default is its URI.
	Name  string
	Model models.Spec
}

// TransferParams configure Transfer.
type TransferParams struct {
	Targets []Target
	// LabelMap pairs the run's names for labels with the targets', where they differ in more than case.
	LabelMap map[string]string
}

// Transfer puts the rubbish of the finished run in job.Input to other models, and
// writes the tables transfers and summary. The job's Model and Data are not used.
func Transfer(ctx context.Context, job Job, p TransferParams) (*Result, error) {
	if len(p.Targets) == 0 {
		return nil, fault.Invalid("--model is missing; give it once for each model to try")
	}
	ctx = progress.CollectWarnings(ctx)
	job.Model = p.Targets[0].Model
	r, err := bareRun(job, "transfer")
	if err != nil {
		return nil, err
	}
	from, err := rundir.Open(ctx, job.Input, "rubbish")
	if err == nil {
		err = r.readRubbish(ctx, from)
	}
	if err != nil {
		return nil, err
	}
	for _, warning := range from.Warnings {
		progress.Warnf(ctx, "From the run that made the rubbish: %s", warning)
	}
	var targets []transfer.Target
	names, matches := []string{}, map[string]map[string]string{}
	for i, t := range p.Targets {
		target, err := r.addTarget(ctx, targetRole(i), t, p.LabelMap)
		if err != nil {
			return nil, err
		} else if matches[target.Name] != nil {
			return nil, fault.Invalid("--model %s is given twice", target.Name)
		}
		targets, names, matches[target.Name] = append(targets, target), append(names, target.Name), target.Labels
	}
	r.manifest.Settings, err = flatten([]any{r.selection(), map[string]any{
		"targets": names, "label_map": matches,
		"source_run_id": from.RunID, "source_method": from.Setting("method"), "source_model": from.Models["model"].URI,
	}})
	if err != nil {
		return nil, err
	}
	return r.execute(ctx, func() error {
		if err := r.computeRows(ctx, "Classifying", with(transfer.Apply, transfer.Params{Targets: targets})); err != nil {
			return err
		}
		if err := r.publish(ctx, rowsTable[schemas.Transfer](r, "transfers", int64(len(targets)))); err != nil {
			return err
		}
		return publishSmall(ctx, r, "summary", r.tally.TransferSummary(names))
	})
}

func (r *run) readRubbish(ctx context.Context, from *rundir.Manifest) error {
	folder, err := store.At(r.Input)
	if err != nil {
		return err
	}
	parts, err := folder.Glob(ctx, "rubbish/part-*")
	for _, p := range parts {
		r.splits = append(r.splits, dataset.Split{File: p.Name, Size: p.Size})
		r.manifest.Inputs = append(r.manifest.Inputs, rundir.Input{Name: p.Name, Size: p.Size, Version: from.RunID})
	}
	r.input, r.manifest.InputFolder, r.manifest.Labels = input{Run: folder.Location()}, folder.Location(), from.RealLabels()
	if r.OnlyLabel != "" {
		i := labels.Index(r.manifest.Labels, r.OnlyLabel)
		if i < 0 {
			return fault.Invalid("--only-label is %q, but the run's labels are %q", r.OnlyLabel, r.manifest.Labels)
		}
		r.OnlyLabel = r.manifest.Labels[i]
	}
	return err
}

func (r *run) addTarget(ctx context.Context, role string, t Target, same map[string]string) (target transfer.Target, err error) {
	spec, model, err := openClassifier(ctx, t.Model)
	if err != nil {
		return target, err
	}
	target.Model = spec
	profile := models.ProfileOf(model)
	r.addClassifier(role, spec, profile)
	// The price of a query is the mean over the targets.
	r.cost.SecondsPerToken = (float64(r.cost.SecondsPerToken*r.cost.Queries) + profile.SecondsPerToken) / (r.cost.Queries + 1)
	r.cost.Queries++
	target.Name = cmp.Or(t.Name, t.Model.URI)
	if target.Labels, err = labels.Match(r.manifest.Labels, model.Labels(), same); err != nil {
		return target, fmt.Errorf("model %s: %w", target.Name, err)
	}
	return target, nil
}

func init() { beam.RegisterDoFn(&publishFn[schemas.Transfer]{}) }
