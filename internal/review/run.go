// Package review opens finished runs, to judge, compare and report them.
package review

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"slices"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/metrics"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/internal/sweep"
	"github.com/drivel-go/drivel/internal/workdir"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/schemas"
)

// A Run is a finished one.
type Run struct {
	*rundir.Manifest
	// Location is as the user gave it.
	Location string
	Summary  []schemas.Metric
	// Sweep is the folder of the sweep that it was found in, if any.
	Sweep string
	// Defaults are empty until SetDefaults.
	Defaults metrics.Defaults
}

// Open reads a run of one of the commands, or of any if none is given.
func Open(ctx context.Context, location string, commands ...string) (*Run, error) {
	m, err := rundir.Open(ctx, location, commands...)
	if err != nil {
		return nil, err
	}
	r := &Run{Manifest: m, Location: location, Defaults: metrics.Defaults{}}
	r.Summary, err = All[schemas.Metric](ctx, r, "summary")
	return r, err
}

// AuditParts are the folders of an audit's runs.
var AuditParts = []string{"rubbish", "sensitivity"}

// Find opens a run, both runs of an audit, or a sweep's finished cells. failed lists the sweep's others.
func Find(ctx context.Context, location string) (runs []*Run, failed []sweep.Outcome, _ error) {
	folder, err := store.At(location)
	if err != nil {
		return nil, nil, err
	}
	places := []string{location}
	var within string
	switch index, err := sweep.ReadIndex(ctx, folder); {
	case err == nil && !index.Finished:
		return nil, nil, fault.Invalid("%s is an unfinished sweep; run its command again to finish it", location)
	case err == nil:
		places, within = nil, location
		for _, cell := range index.Cells {
			if cell.Error != "" {
				failed = append(failed, cell)
			} else {
				places = append(places, store.Join(location, cell.Folder))
			}
		}
	case !errors.Is(err, fs.ErrNotExist):
		return nil, nil, err
	case claimed(ctx, location, AuditParts[0]) && !claimed(ctx, location, AuditParts[1]):
		return nil, nil, fault.Invalid("%s is not a run's folder. It is an unfinished audit, or only holds runs such as rubbish", location)
	case claimed(ctx, location, AuditParts[0]):
		places = []string{store.Join(location, AuditParts[0]), store.Join(location, AuditParts[1])}
	}
	for _, place := range places {
		r, err := Open(ctx, place)
		if err != nil {
			return nil, nil, err
		}
		r.Sweep, runs = within, append(runs, r)
	}
	if within == "" && len(runs) == 2 && (runs[0].Models["model"].Digest != runs[1].Models["model"].Digest || !slices.Equal(runs[0].Inputs, runs[1].Inputs)) {
		return nil, nil, fault.Invalid("%s is not one audit: its two runs are of different models or data; give each by itself", location)
	}
	return runs, failed, nil
}

func claimed(ctx context.Context, location, part string) bool {
	owner, _ := workdir.Dir{Location: store.Join(location, part)}.Owner(ctx)
	return owner != ""
}

// Part is the run of a command at location, which may be an audit.
func Part(ctx context.Context, location, command string) string {
	if claimed(ctx, location, command) {
		return store.Join(location, command)
	}
	return location
}

// Rows yields a table. It fails at the end if that has not the rows that the manifest counts.
func Rows[T any](ctx context.Context, r *Run, name string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if _, ok := r.Tables[name]; !ok {
			return
		}
		var n int64
		for row, err := range table.Read[T](ctx, r.Location, name) {
			if err != nil {
				err = fault.Invalid("%w", err)
			}
			if n++; !yield(row, cmp.Or(ctx.Err(), err)) || err != nil {
				return
			}
		}
		if want := r.Tables[name].Rows; n != want {
			yield(*new(T), fault.Invalid("%s is damaged: its table %s has %d rows, not %d", r.Location, name, n, want))
		}
	}
}

// All reads a small table.
func All[T any](ctx context.Context, r *Run, name string) (rows []T, _ error) {
	for row, err := range Rows[T](ctx, r, name) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}
