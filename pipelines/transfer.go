package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/align"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/earlier"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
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
		return nil, fault.Flag("model", "is missing; give it once for each model to try")
	}
	job.Model = p.Targets[0].Model
	if err := job.Validate(); err != nil {
		return nil, err
	}
	var specs []models.Spec
	for _, t := range p.Targets {
		specs = append(specs, t.Model)
	}
	if err := models.CheckTokens(specs); err != nil {
		return nil, err
	}
	ctx = progress.CollectWarnings(ctx)
	input, source, err := earlier.Rubbish(ctx, job.Input)
	if err != nil {
		return nil, err
	}
	selection, err := job.selection(dataset.Labels{Names: source.RealLabels(), Unnumbered: true})
	if err != nil {
		return nil, err
	}
	basis := run.Basis{Output: job.Output, Input: input, Selection: selection, Labels: source.RealLabels(), HasWorkersElsewhere: job.Runner.Remote()}
	task, err := job.transferTask(ctx, basis, source, p)
	if err != nil {
		return nil, err
	}
	return job.execute(ctx, task)
}

// rubbish → each target → transfers
func (j Job) transferTask(ctx context.Context, basis run.Basis, source *rundir.Manifest, p TransferParams) (run.Task, error) {
	originals, err := earlier.Originals(ctx, j.Input)
	if err != nil {
		return run.Task{}, err
	}
	var targets []transfer.Target
	var names []string
	opened := map[string]identity.Model{}
	labelMaps := map[string]map[string]string{}
	// A row is a query of each target, at their mean price.
	cost := batch.Cost{Queries: float64(len(p.Targets))}
	for i, t := range p.Targets {
		name := cmp.Or(t.Name, t.Model.URI)
		if labelMaps[name] != nil {
			return run.Task{}, fault.Flag("model", "%s is given twice", name)
		}
		model, err := j.openClassifier(ctx, t.Model)
		if err != nil {
			return run.Task{}, err
		}
		if labelMaps[name], err = labels.Match(basis.Labels, model.Labels, p.LabelMap); err != nil {
			return run.Task{}, fmt.Errorf("model %s: %w", name, err)
		}
		model, calls, err := lineUp(ctx, model, align.Aligner{Rows: relabelled(originals, labelMaps[name])})
		if err != nil {
			return run.Task{}, fmt.Errorf("model %s: %w", name, err)
		}
		basis.OpeningCalls += calls
		model = basis.Shipped(model)
		targets = append(targets, transfer.Target{Name: name, Model: model.Spec, Labels: labelMaps[name]})
		names = append(names, name)
		opened[catalog.Transfer.ModelRole(i)] = model
		cost.SecondsPerToken += model.Profile.SecondsPerToken / cost.Queries
	}
	return run.Task{
		Kind:  catalog.Transfer,
		Basis: basis,
		Settings: []any{map[string]any{
			catalog.Transfer.ModelsSetting: names, "label_map": labelMaps,
			"source_run_id": source.RunID, "source_method": source.Setting("method"), "source_model": source.Models["model"].URI,
		}},
		MoreModels: opened,
		Cost:       cost,
		Doing:      "Classifying",
		Compute:    run.EachRow(run.With(transfer.Apply, transfer.Params{Targets: targets})),
		Tables:     []run.Table{run.RowTable(catalog.Transfers, int64(len(targets)))},
	}, nil
}

func relabelled(rows []schemas.Row, names map[string]string) []schemas.Row {
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i].Label = names[rows[i].Label]
	}
	return rows
}
