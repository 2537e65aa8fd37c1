package run

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/runners"
)

// A launcher runs the Beam jobs of some branches.
type launcher struct {
	// prefix and suffix lie around a job's stage, in its name.
	prefix, suffix string
	runner         runners.Options
	run            func(ctx context.Context, name string, p *beam.Pipeline, o runners.Options) error
	// work is what the job to be launched has to do.
	work runners.Work
	// advanced reports whether more has been committed since it was last asked.
	advanced func() bool
	// overtaken reports whether another launch has finished one of the runs.
	overtaken func() bool
}

func (c Config) launcher(ctx context.Context, branches []branch) launcher {
	var runs []string
	for _, b := range branches {
		runs = append(runs, b.dir.Run)
	}
	if c.Runner.Runner == "flink" && c.Runner.FlinkStaging == "" && store.InBucket(c.Output) && len(branches) > 0 {
		dir := branches[0].dir
		c.Runner.FlinkStaging = store.Join(dir.Location, dir.File("staging"))
	}
	return launcher{
		prefix:   jobPrefix(c.Output) + c.Command,
		suffix:   fmt.Sprintf("%012x", seed.Hash(0, runs...)>>16),
		runner:   c.Runner,
		run:      runners.Run,
		advanced: func() bool { return false },
		overtaken: func() bool {
			return slices.ContainsFunc(branches, func(b branch) bool { return b.isFinished(ctx) })
		},
	}
}

// jobPrefix starts the names of all jobs that write to an output, by which a later launch finds them.
func jobPrefix(output string) string {
	if folder, err := store.At(output); err == nil {
		output = folder.Location()
	}
	sum := sha256.Sum256([]byte(output))
	return fmt.Sprintf("drivel-%x-", sum[:6])
}

// cancelJobs ends whatever is still writing to the command's output, or to these branches' own.
func (c Config) cancelJobs(ctx context.Context, branches []branch) error {
	outputs := []string{c.Output}
	for _, b := range branches {
		outputs = append(outputs, b.Output)
	}
	for _, output := range slices.Compact(outputs) {
		if err := runners.CancelAll(ctx, jobPrefix(output), c.Runner); err != nil {
			return err
		}
	}
	return nil
}

// An Interceptor stands between the launcher and the runner, for tests. A job runs only if it calls submit.
type Interceptor func(stage string, p *beam.Pipeline, submit func() error) error

type interceptorKey struct{}

// InterceptJobs returns a context under which each Beam job goes to intercept.
func InterceptJobs(ctx context.Context, intercept Interceptor) context.Context {
	return context.WithValue(ctx, interceptorKey{}, intercept)
}

// launch builds a Beam job and runs it.
func (l launcher) launch(ctx context.Context, stage string, build func(beam.Scope) error) error {
	p, s := beam.NewPipelineWithRoot()
	if err := build(s); err != nil {
		return err
	}
	l.runner.Work = l.work
	submit := func() error { return l.run(ctx, l.prefix+"-"+stage+"-"+l.suffix, p, l.runner) }
	if intercept, ok := ctx.Value(interceptorKey{}).(Interceptor); ok {
		return intercept(stage, p, submit)
	}
	return submit()
}

// attempts is how often a job is run, committing nothing new, before its failure is believed.
// Prism does not retry a bundle, and a second run skips what the first committed.
const attempts = 3

// firstPause gives a cluster time to notice a machine that has gone, or a store to come back.
const firstPause = 5 * time.Second

// watchAdvance is for a launcher's advanced. A long job loses a machine now and then, which is no reason to stop while it gets further each time.
func watchAdvance(committed func() (int64, error)) func() bool {
	var most int64
	return func() bool {
		before := most
		now, _ := committed() // it is 0 if that cannot be found out
		most = max(before, now)
		return now > before
	}
}

// retry repeats a job that failed for a reason that may pass.
func (l launcher) retry(ctx context.Context, job func() error) error {
	pauses := &backoff.ExponentialBackOff{InitialInterval: firstPause, Multiplier: 4, MaxInterval: time.Minute}
	if !l.runner.Remote() {
		pauses.InitialInterval = 0
	}
	failures := 0
	try := func() (none struct{}, _ error) {
		err := job()
		futile := errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrLost)
		stopped := errors.Is(err, runners.ErrCancelled) || ctx.Err() != nil
		if err == nil || futile || stopped || l.overtaken() {
			return none, backoff.Permanent(err)
		}
		if l.advanced() {
			failures = 0
			pauses.Reset()
		}
		if failures++; failures == attempts {
			return none, backoff.Permanent(err)
		}
		progress.Notef(ctx, "Trying again after a failure: %v", err)
		return none, err
	}
	_, err := backoff.Retry(ctx, try, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	return err
}

// A step is a part of a Beam job that commits one key in some folders.
type step struct {
	key   string
	dirs  []workdir.Dir
	work  runners.Work
	build func(beam.Scope) error
}

func (st step) isDone(ctx context.Context) (bool, error) {
	for _, dir := range st.dirs {
		if has, err := dir.Has(ctx, st.key); !has {
			return false, err
		}
	}
	return true, nil
}

// once launches one job of those steps that are not done, if there are any.
func (l launcher) once(ctx context.Context, stage string, meter meter, steps ...step) error {
	return l.retry(ctx, func() error {
		var todo []step
		l.work = runners.Work{}
		for _, st := range steps {
			isDone, err := st.isDone(ctx)
			if err != nil {
				return err
			}
			if !isDone {
				todo = append(todo, st)
				l.work.Pieces += st.work.Pieces
				l.work.CoreSeconds += st.work.CoreSeconds
			}
		}
		if len(todo) == 0 {
			return nil
		}
		ctx, end := progress.Begin(ctx, meter.name, progress.Rows, 0, meter.total)
		defer end()
		return l.launch(ctx, stage, func(s beam.Scope) (err error) {
			for _, st := range todo {
				err = errors.Join(err, st.build(s))
			}
			return err
		})
	})
}

// A meter names a job's progress in rows. Its total is 0 if that is unknown.
type meter struct {
	name  string
	total int64
}
