package run

import (
	"context"
	"errors"
	"io/fs"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/schemas"
)

// canReread reports whether a task's chunks are stretches of its dataset that it reads just once more, so that a copy would save nothing.
func (t Task) canReread() bool {
	takesEveryRow := t.Selection.Sample == 0 && !t.Selection.IsFiltered()
	return t.Input.Data != nil && t.Index == nil && takesEveryRow
}

// reread gives the rows of a chunk that has a Place. It goes by their digest, so the file may have been touched or added to since the plan.
func (c Chunk) reread(ctx context.Context, data *dataset.Dataset, split dataset.Split) ([]schemas.Row, error) {
	errChanged := fault.Invalid("%s: it changed while the run was reading it; run it again once the file is whole", split.File)
	folder, err := store.At(data.Folder)
	if err != nil {
		return nil, err
	}
	now, err := store.Stat(ctx, folder, split.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errChanged
	}
	if err != nil {
		return nil, err
	}
	isAsPlanned := now.Size == split.Size && now.Version == split.Version
	split.Size = now.Size
	split.Version = now.Version

	rows := make([]schemas.Row, 0, c.Rows)
	quiet := progress.CollectWarnings(progress.Watch(ctx, nil)) // the plan has told them
	for row, err := range data.RowsFrom(quiet, split, c.Place) {
		if errors.Is(err, fault.ErrInvalid) && !isAsPlanned {
			return nil, errChanged
		}
		if err != nil {
			return nil, err
		}
		row.RowIndex += c.First
		rows = append(rows, row)
		if int64(len(rows)) == c.Rows {
			break
		}
	}
	if digestOf(rows) != c.Digest {
		return nil, errChanged
	}
	return rows, nil
}

func digestOf(rows []schemas.Row) (digest uint64) {
	for _, row := range rows {
		digest = seed.Hash(digest, row.Text, row.Context, row.Label, row.Fault, optional.Value(row.ID))
		var kept uint64
		for name, value := range row.Kept {
			kept += seed.Hash(digest, name, value)
		}
		digest += kept
	}
	return digest
}
