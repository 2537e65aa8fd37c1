package pipelines

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/metrics"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/classify"
)

// Predict classifies every selected row, and writes the tables predictions and summary.
func Predict(ctx context.Context, job Job) (*Result, error) {
	r, err := newRun(ctx, job, "predict")
	if err != nil {
		return nil, err
	}
	r.cost.Queries = 1
	return r.execute(ctx, func() error {
		err := r.computeRows(ctx, "Classifying", func(s beam.Scope, rows beam.PCollection) (beam.PCollection, error) {
			return classify.Apply(s, rows, classify.Params{Model: r.Model})
		})
		if err != nil {
			return err
		}
		return r.publish(ctx, metrics.Predictions, rowTable[schemas.Prediction](r, "predictions"))
	})
}
