// Package review opens finished runs, to judge, compare and report them.
package review

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/drivel-go/drivel/cmd/drivel/internal/sweep"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/store"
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

// Find opens a run, both runs of an audit, or a sweep's finished cells. failed lists the sweep's others.
func Find(ctx context.Context, location string) (runs []*Run, failed []sweep.Outcome, _ error) {
	kind, err := ownership.KindAt(ctx, location)
	switch {
	case err != nil:
		return nil, nil, err
	case kind == ownership.Sweep:
		return openSweep(ctx, location)
	case kind == ownership.Audit:
		runs, err := openAudit(ctx, location)
		return runs, nil, err
	case kind == ownership.Nothing && Part(ctx, location, "rubbish") != location:
		return nil, nil, fault.Invalid("%s is not a run's folder. It is an unfinished audit, or only holds runs such as rubbish", location)
	}
	r, err := Open(ctx, location)
	if err != nil {
		return nil, nil, err
	}
	return []*Run{r}, nil, nil
}

func openSweep(ctx context.Context, location string) (runs []*Run, failed []sweep.Outcome, _ error) {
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
		r, err := Open(ctx, store.Join(location, cell.Folder))
		if err != nil {
			return nil, nil, err
		}
		r.Sweep = location
		runs = append(runs, r)
	}
	return runs, failed, nil
}

func openAudit(ctx context.Context, location string) (runs []*Run, _ error) {
	for _, part := range ownership.AuditParts {
		r, err := Open(ctx, store.Join(location, part))
		if err != nil {
			return nil, err
		}
		runs = append(runs, r)
	}
	if runs[0].Models["model"].Digest != runs[1].Models["model"].Digest || !slices.Equal(runs[0].Inputs, runs[1].Inputs) {
		return nil, fault.Invalid("%s is not one audit: its two runs are of different models or data; give each by itself", location)
	}
	return runs, nil
}

// Part is the run of a command at location, which may be an audit.
func Part(ctx context.Context, location, command string) string {
	if !ownership.HoldsRun(ctx, location) && ownership.HoldsRun(ctx, store.Join(location, command)) {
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

// Warnings are those of all the runs, each once. Where only some runs have one, it starts with the first of those.
func Warnings(runs []*Run) []string {
	var lines []string
	raisedBy := map[string][]string{}
	for _, r := range runs {
		for _, line := range r.Warnings {
			if raisedBy[line] == nil {
				lines = append(lines, line)
			}
			if !slices.Contains(raisedBy[line], r.Location) {
				raisedBy[line] = append(raisedBy[line], r.Location)
			}
		}
	}
	told := []string{}
	for _, line := range lines {
		switch places := raisedBy[line]; len(places) {
		case len(runs):
			told = append(told, line)
		case 1:
			told = append(told, fmt.Sprintf("%s: %s", places[0], line))
		default:
			told = append(told, fmt.Sprintf("%s and %d more: %s", places[0], len(places)-1, line))
		}
	}
	return told
}
