package pipelines

import (
	"context"
	"iter"

	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/schemas"
)

// An input is where a run's rows come from: a dataset, or the rubbish in another run's folder.
type input struct {
	Data *dataset.Dataset `json:",omitempty"`
	Run  string           `json:",omitempty"`
}

// rows reads a split. A dataset's RowIndex counts from the split's start. Rubbish keeps the one that it has.
func (in input) rows(ctx context.Context, split dataset.Split) iter.Seq2[schemas.Row, error] {
	if in.Data != nil {
		return in.Data.Rows(ctx, split)
	}
	return func(yield func(schemas.Row, error) bool) {
		for r, err := range table.ReadPart[schemas.Rubbish](ctx, in.Run, split.File) {
			if err != nil {
				yield(schemas.Row{}, err)
			} else if len(r.Edits) > 0 {
				row := schemas.Row{Source: r.Source, Text: *r.RubbishText, Label: *r.OriginalPredicted}
				if r.Context != nil {
					row.Context = *r.Context
				}
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}

func (r *run) pairs() bool { return r.input.Data.Options.ContextColumn != "" }
