package pipelines

import (
	"context"

	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/classify"
)

// Predict classifies every selected row, and writes the tables predictions and summary.
func Predict(ctx context.Context, job Job) (*Result, error) {
	ctx = progress.CollectWarnings(ctx)
	r, err := newRun(ctx, job, "predict")
	if err != nil {
		return nil, err
	}
	r.cost.Queries = 1
	return r.execute(ctx, func() error {
		if err := r.computeRows(ctx, "Classifying", with(classify.Apply, classify.Params{Model: r.Model})); err != nil {
			return err
		}
		if err := r.publish(ctx, rowTable[schemas.Prediction](r, "predictions")); err != nil {
			return err
		}
		return r.summarise(ctx, metrics.Predictions)
	})
}
