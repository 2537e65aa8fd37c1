// Package progress carries news of a run to whoever is watching it. The
// watcher travels in the context, which reaches DoFns that run in this process.
package progress

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"
)

// A Watcher shows progress. Its methods may be called from any goroutine.
type Watcher interface {
	Note(line string)
	// Begin starts a task of total units, of which done were finished earlier.
	Begin(name, unit string, done, total int64) Meter
}

// A Meter follows one task.
type Meter interface {
	Add(n int64)
	End()
}

type (
	watcherKey struct{}
	counterKey struct{ unit string }
)

// Watch returns a context whose news goes to w, or nowhere if that is nil.
func Watch(ctx context.Context, w Watcher) context.Context {
	return context.WithValue(ctx, watcherKey{}, w)
}

// Notef tells the watcher, if there is one, a line.
func Notef(ctx context.Context, format string, args ...any) {
	if w, ok := ctx.Value(watcherKey{}).(Watcher); ok {
		w.Note(fmt.Sprintf(format, args...))
	}
}

// The units of progress.
const (
	Rows  = "rows"
	Calls = "calls"
	Bytes = "B"
)

// A counter advances a meter by so much for each of some unit.
type counter struct {
	meter Meter
	rate  int64
}

// Begin starts a task that Add advances through the returned context.
func Begin(ctx context.Context, name, unit string, done, total int64) (_ context.Context, end func()) {
	w, ok := ctx.Value(watcherKey{}).(Watcher)
	if !ok {
		return ctx, func() {}
	}
	meter := w.Begin(name, unit, done, total)
	return context.WithValue(ctx, counterKey{unit}, counter{meter, 1}), meter.End
}

// Convert makes each of one unit count as rate of another, whose task has begun.
func Convert(ctx context.Context, from, to string, rate int64) context.Context {
	c, ok := ctx.Value(counterKey{to}).(counter)
	if !ok {
		return ctx
	}
	return context.WithValue(ctx, counterKey{from}, counter{c.meter, rate})
}

// Counting reports whether a task has begun for the work of a pipeline.
func Counting(ctx context.Context) bool {
	return ctx.Value(counterKey{Rows}) != nil || ctx.Value(counterKey{Calls}) != nil
}

// Add advances the context's task in that unit, if it has one.
func Add(ctx context.Context, unit string, n int) {
	if c, ok := ctx.Value(counterKey{unit}).(counter); ok {
		c.meter.Add(c.rate * int64(n))
	}
}

// Roughly says an estimated time.
func Roughly(seconds float64) string {
	switch {
	case seconds < 100:
		return english.Plural(max(1, int(seconds+0.5)), "second", "")
	case seconds < 100*60:
		return fmt.Sprintf("%.0f minutes", seconds/60)
	case seconds < 48*3600:
		return fmt.Sprintf("%.1f hours", seconds/3600)
	}
	return fmt.Sprintf("%.0f days", seconds/86400)
}

// Percent says how much of an estimated total is done.
func Percent(done, total int64) string {
	return fmt.Sprintf("about %d%%", min(99, 100*done/max(1, total)))
}
