package review

import (
	"context"
	"iter"

	"github.com/drivel-go/drivel/schemas"
)

// A Prediction is the label that the classifier gave to an input row.
type Prediction struct {
	// Key is the row's in any run, as Observe gives it.
	Key uint64
	// Gold is empty if the row has none, or the run did not record it.
	Gold, Predicted string
}

// Predictions reads a run's main table whole, so it also finds any damage in that. A transfer has none.
func (r *Run) Predictions(ctx context.Context, byID bool) iter.Seq2[Prediction, error] {
	of := func(e schemas.Example, predicted *string) (int64, Prediction) {
		return e.RowIndex, Prediction{rowKey(byID, e.Source, e.Context, e.Text), orEmpty(e.Label), orEmpty(predicted)}
	}
	switch r.Command {
	case "predict":
		return predictions(ctx, r, "predictions", func(p schemas.Prediction) (int64, Prediction) { return of(p.Example, p.Predicted) })
	case "rubbish":
		return predictions(ctx, r, "rubbish", func(p schemas.Rubbish) (int64, Prediction) { return of(p.Example, p.OriginalPredicted) })
	case "transfer":
		return predictions(ctx, r, "transfers", func(p schemas.Transfer) (int64, Prediction) { return of(p.Example, nil) })
	}
	return predictions(ctx, r, "perturbations", func(p schemas.Perturbation) (int64, Prediction) {
		return of(schemas.Example{Source: p.Source, Context: p.Context, Text: &p.Text}, &p.OriginalPredicted)
	})
}

// predictions gives one for each input row that has one.
func predictions[T any](ctx context.Context, r *Run, table string, of func(T) (rowIndex int64, _ Prediction)) iter.Seq2[Prediction, error] {
	return func(yield func(Prediction, error) bool) {
		last := int64(-1)
		for row, err := range Rows[T](ctx, r, table) {
			if err != nil {
				yield(Prediction{}, err)
				return
			}
			index, p := of(row)
			if index != last && p.Predicted != "" && !yield(p, nil) {
				return
			}
			last = index
		}
	}
}

func orEmpty(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}
