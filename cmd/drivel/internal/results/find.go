// Package results opens what a command has left in a folder: a run, an audit or a sweep.
package results

import (
	"context"
	"path"

	"github.com/drivel-go/drivel/cmd/drivel/internal/sweep"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/store"
)

// Find opens a run, an audit's runs, or a sweep's finished cells. failed lists the sweep's others.
func Find(ctx context.Context, location string) (runs []*review.Run, failed []sweep.Outcome, _ error) {
	kind, err := ownership.KindAt(ctx, location)
	if err != nil {
		return nil, nil, err
	}
	if kind == ownership.Sweep {
		return openSweep(ctx, location)
	}
	set, err := review.OpenSet(ctx, location)
	return set, nil, err
}

func openSweep(ctx context.Context, location string) (runs []*review.Run, failed []sweep.Outcome, _ error) {
	index, err := sweep.ReadIndex(ctx, location)
	if err != nil {
		return nil, nil, err
	}
	if !index.Finished {
		return nil, nil, fault.Invalid("%s is an unfinished sweep; run its command again to finish it", location)
	}
	for _, cell := range index.Cells {
		if cell.Error != "" {
			failed = append(failed, cell)
			continue
		}
		set, err := review.OpenSet(ctx, store.Join(location, cell.Folder))
		if err != nil {
			return nil, nil, err
		}
		for _, r := range set {
			r.Sweep = location
			r.Cell = path.Base(cell.Folder)
		}
		runs = append(runs, set...)
	}
	return runs, failed, nil
}
