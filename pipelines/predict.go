package pipelines

import (
	"context"
	"errors"
	"maps"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/transforms/classify"
)

// Predict classifies every selected row, and writes the tables predictions and summary.
// A multi-label model needs no target label here: every label gets its probability.
func Predict(ctx context.Context, job Job) (*Result, error) {
	result, err := job.runTask(ctx, predictTask)
	if !errors.Is(err, models.ErrMultiLabel) {
		return result, err
	}
	// One column of gold labels cannot be held against several labels at once.
	if job.Data.LabelColumn != "" || job.OnlyLabel != "" {
		return nil, err
	}
	progress.Notef(ctx, "The model scores each label on its own, so all are written, and no gold labels are read. --target-label takes one.")
	job.Data.NoLabels = true
	options := map[string]string{models.OptionEveryLabel: "true"}
	maps.Copy(options, job.Model.Options)
	job.Model.Options = options
	return job.runTask(ctx, predictTask)
}

// rows → classify → predictions
func predictTask(_ context.Context, basis run.Basis) (run.Task, error) {
	if p := basis.Model.Profile; p.Sigmoid && p.Margins {
		return run.Task{}, fault.Invalid("the model gives each of %q a margin of its own, and no probability; %w", basis.Labels, models.ErrMultiLabel)
	}
	return run.Task{
		Kind:    catalog.Predict,
		Basis:   basis,
		Cost:    basis.Model.Cost(1),
		Doing:   "Classifying",
		Compute: run.EachRow(run.With(classify.Apply, classify.Params{Model: basis.Model.Spec})),
		Tables:  []run.Table{run.RowTable(catalog.Predictions, 1)},
	}, nil
}
