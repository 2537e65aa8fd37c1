package run

import (
	"context"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/intake"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/schemas"
)

// canReread reports whether a task's chunks are stretches of its dataset that it reads just once more, so that a copy would save nothing.
func (t Task) canReread() bool {
	takesEveryRow := t.Selection.Sample == 0 && !t.Selection.isFiltered()
	return t.Input.Data != nil && t.Index == nil && takesEveryRow
}

// reread gives the rows of a chunk that has a Place.
func (c Chunk) reread(ctx context.Context, data *dataset.Dataset, split dataset.Split) ([]schemas.Row, error) {
	rows := make([]schemas.Row, 0, c.Rows)
	var size int64
	quiet := progress.CollectWarnings(progress.Watch(ctx, nil)) // the plan has told them
	for row, err := range data.RowsFrom(quiet, split, c.Place) {
		if err != nil {
			return nil, err
		}
		row.RowIndex += c.First
		rows = append(rows, row)
		size += intake.SizeOf(row)
		if int64(len(rows)) == c.Rows {
			break
		}
	}
	if int64(len(rows)) != c.Rows || size != c.Bytes {
		return nil, fault.Invalid("%s: it changed while the run was reading it; run it again once the file is whole", split.File)
	}
	return rows, nil
}
