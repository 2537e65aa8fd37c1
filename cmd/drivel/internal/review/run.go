// Package review opens finished runs, to judge, compare and report them.
package review

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/cmd/drivel/internal/sweep"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/schemas"
)

// A Run is a finished one.
type Run struct {
	*rundir.Manifest
	Kind *catalog.Kind
	// Location is as the user gave it.
	Location string
	Summary  []schemas.Metric
	// Sweep is the folder of the sweep that it was found in, if any.
	Sweep string
	// Defaults are empty until SetDefaults.
	Defaults catalog.Defaults
}

// Open reads a run of one of the commands, or of any if none is given.
func Open(ctx context.Context, location string, commands ...string) (*Run, error) {
	m, err := rundir.Open(ctx, location, commands...)
	if err != nil {
		return nil, err
	}
	r := &Run{Manifest: m, Kind: catalog.Named(m.Command), Location: location, Defaults: catalog.Defaults{}}
	r.Summary, err = All[schemas.Metric](ctx, r, catalog.Summary)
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
	case kind == ownership.Nothing && Part(ctx, location, catalog.Rubbish) != location:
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

// Part is the run of a kind at location, which may be an audit.
func Part(ctx context.Context, location string, kind *catalog.Kind) string {
	if !ownership.HoldsRun(ctx, location) && ownership.HoldsRun(ctx, store.Join(location, kind.Name)) {
		return store.Join(location, kind.Name)
	}
	return location
}

// HasSeveralModels is true of a run that has each metric once for each of some models, as a transfer does.
func (r *Run) HasSeveralModels() bool { return r.Kind.ModelsSetting != "" }

// OfKind gives those of the runs that are of a kind.
func OfKind(runs []*Run, kind *catalog.Kind) []*Run {
	return slices.DeleteFunc(slices.Clone(runs), func(r *Run) bool { return r.Kind != kind })
}
