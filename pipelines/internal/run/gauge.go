package run

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/progress"
)

// A gauge measures a compute job: in rows if all its branches work on rows, and otherwise in model calls.
type gauge struct {
	all  []planned
	unit string
	// perRow is how many of the unit a row counts for.
	perRow int64
}

func newGauge(all []planned) gauge {
	var rows, calls int64
	probes := false
	for _, p := range all {
		if p.Index != nil {
			probes = true
			continue
		}
		rows += p.estimate.SelectedRows
		calls += p.estimate.Queries
	}
	if !probes {
		return gauge{all, progress.Rows, 1}
	}
	return gauge{all, progress.Calls, calls / max(1, rows)}
}

func (g gauge) total() (n int64) {
	for _, p := range g.all {
		if p.Index != nil {
			n += p.estimate.Queries
		} else {
			n += g.perRow * p.estimate.SelectedRows
		}
	}
	return n
}

// committed is how much is in the runs' folders.
func (g gauge) committed(ctx context.Context) (n int64, _ error) {
	for _, p := range g.all {
		done, err := g.committedBy(ctx, p)
		if err != nil {
			return 0, err
		}
		n += done
	}
	return n, nil
}

func (g gauge) committedBy(ctx context.Context, p planned) (int64, error) {
	if p.Index != nil {
		return p.committedCalls(ctx)
	}
	rows, err := p.committedRows(ctx)
	return g.perRow * rows, err
}

func (p planned) committedCalls(ctx context.Context) (calls int64, _ error) {
	batches, err := p.saved().Probes(ctx)
	for _, b := range batches {
		calls += b.Calls
	}
	return calls, err
}

func (g gauge) spell(committed int64) string {
	if g.unit == progress.Calls {
		return progress.Percent(committed, g.total()) + " of the work was"
	}
	rows := fmt.Sprintf("%s of %s rows were", humanize.Comma(committed), humanize.Comma(g.total()))
	if slices.ContainsFunc(g.all, func(p planned) bool { return !p.watchesAll() }) {
		return "about " + rows
	}
	return rows
}

// showProgress gives the context that the job's DoFns count in.
func (c Config) showProgress(ctx context.Context, g gauge, done int64) (_ context.Context, end func()) {
	if done > 0 {
		progress.Notef(ctx, "Resuming: %s done before.", g.spell(done))
	}
	doing := []string{g.all[0].Doing}
	for _, p := range g.all[1:] {
		doing = append(doing, strings.ToLower(p.Doing))
	}
	ctx, endMeter := progress.Begin(ctx, english.WordSeries(doing, "and"), g.unit, done, g.total())
	ctx = progress.Convert(ctx, progress.Rows, g.unit, g.perRow)
	if !c.Runner.Remote() {
		return ctx, endMeter
	}
	stop := g.follow(ctx, done)
	return ctx, func() {
		stop()
		endMeter()
	}
}

// follow shows the progress of workers in other processes, by counting what they have committed.
func (g gauge) follow(ctx context.Context, done int64) (stop func()) {
	following, cancel := context.WithCancel(ctx)
	var follower sync.WaitGroup
	follower.Go(func() {
		for start := time.Now(); following.Err() == nil; {
			// Each look costs requests, so a long job has one a minute.
			select {
			case <-following.Done():
			case <-time.After(min(time.Minute, time.Second+time.Since(start)/20)):
			}
			if now, err := g.committed(ctx); err == nil {
				progress.Add(ctx, g.unit, int(now-done))
				done = now
			}
		}
	})
	return func() {
		cancel()
		follower.Wait()
	}
}
