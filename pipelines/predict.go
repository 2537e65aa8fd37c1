package pipelines

import (
	"context"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/transforms/classify"
)

// Predict classifies every selected row, and writes the tables predictions and summary.
func Predict(ctx context.Context, job Job) (*Result, error) {
	return job.overDataset(ctx, predictTask)
}

// rows → classify → predictions
func predictTask(_ context.Context, basis run.Basis) (run.Task, error) {
	return run.Task{
		Kind:    catalog.Predict,
		Basis:   basis,
		Cost:    basis.Model.Cost(1),
		Doing:   "Classifying",
		Compute: run.EachRow(run.With(classify.Apply, classify.Params{Model: basis.Model.Spec})),
		Tables:  []run.Table{run.RowTable(catalog.Predictions, 1)},
	}, nil
}
