// Package review opens finished runs. It hands package findings what they hold, and joins two runs' rows.
package review

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/method/metrics"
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
	metrics.Summary
	// Sweep is the folder of the sweep that it was found in, if any, and Cell the name of its cell there.
	Sweep, Cell string
	// Audit is the one that it was opened as a part of, if any.
	Audit *Audit
	// Defaults are empty until SetDefaults.
	Defaults catalog.Defaults
	// evidence is nil until it is needed.
	evidence *evidence.Set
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
