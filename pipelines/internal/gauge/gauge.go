// Package gauge tells the user what a job will cost, and how far it has got.
package gauge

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
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// A Branch is one run's share of a compute job.
type Branch struct {
	// Doing names its work, as in "Searching".
	Doing string
	Dir   workdir.Dir
	Estimate
	// Watched are those of its chunks that show its progress. One that works on probes, and not on rows, has none.
	Watched []Chunk
}

func (b Branch) isOfProbes() bool { return b.Watched == nil }

// A Gauge measures a compute job: in rows if all its branches work on rows, and otherwise in model calls.
type Gauge struct {
	all  []Branch
	unit string
	// perRow is how many of the unit a row counts for.
	perRow int64
}

// New is for the branches of one job.
func New(all []Branch) Gauge {
	if !slices.ContainsFunc(all, Branch.isOfProbes) {
		return Gauge{all, progress.Rows, 1}
	}
	var rows, calls int64
	for _, b := range all {
		if !b.isOfProbes() {
			rows += b.SelectedRows
			calls += b.Queries
		}
	}
	return Gauge{all, progress.Calls, calls / max(1, rows)}
}

// Total is all the job's work.
func (g Gauge) Total() (n int64) {
	for _, b := range g.all {
		if b.isOfProbes() {
			n += b.Queries
		} else {
			n += g.perRow * b.SelectedRows
		}
	}
	return n
}

// Committed is how much is in the runs' folders.
func (g Gauge) Committed(ctx context.Context) (n int64, _ error) {
	for _, b := range g.all {
		done, err := g.committedBy(ctx, b)
		if err != nil {
			return 0, err
		}
		n += done
	}
	return n, nil
}

func (g Gauge) committedBy(ctx context.Context, b Branch) (calls int64, _ error) {
	if !b.isOfProbes() {
		rows, err := b.committedRows(ctx)
		return g.perRow * rows, err
	}
	batches, err := b.Dir.Probes(ctx)
	for _, batch := range batches {
		calls += batch.Calls
	}
	return calls, err
}

func (g Gauge) spell(committed int64) string {
	if g.unit == progress.Calls {
		return progress.Percent(committed, g.Total()) + " of the work was"
	}
	rows := fmt.Sprintf("%s of %s rows were", humanize.Comma(committed), humanize.Comma(g.Total()))
	if slices.ContainsFunc(g.all, func(p Branch) bool { return !p.watchesAll() }) {
		return "about " + rows
	}
	return rows
}

// Show gives the context that the job's DoFns count in. Those of a remote one cannot, so their commits are counted.
func (g Gauge) Show(ctx context.Context, done int64, isRemote bool) (_ context.Context, end func()) {
	if done > 0 {
		progress.Notef(ctx, "Resuming: %s done before.", g.spell(done))
	}
	doing := []string{g.all[0].Doing}
	for _, p := range g.all[1:] {
		doing = append(doing, strings.ToLower(p.Doing))
	}
	ctx, endMeter := progress.Begin(ctx, english.WordSeries(doing, "and"), g.unit, done, g.Total())
	ctx = progress.Convert(ctx, progress.Rows, g.unit, g.perRow)
	if !isRemote {
		return ctx, endMeter
	}
	stop := g.follow(ctx, done)
	return ctx, func() {
		stop()
		endMeter()
	}
}

// follow shows the progress of workers in other processes, by counting what they have committed.
func (g Gauge) follow(ctx context.Context, done int64) (stop func()) {
	following, cancel := context.WithCancel(ctx)
	var follower sync.WaitGroup
	follower.Go(func() {
		for start := time.Now(); following.Err() == nil; {
			// Each look costs requests, so a long job has one a minute.
			select {
			case <-following.Done():
			case <-time.After(min(time.Minute, time.Second+time.Since(start)/20)):
			}
			if now, err := g.Committed(ctx); err == nil {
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
