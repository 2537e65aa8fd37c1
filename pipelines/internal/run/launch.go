package pipelines

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/runners"
)

// jobPrefix starts the names of all jobs that write to the run's folder, by which a later launcher finds them.
func (r *run) jobPrefix() string {
	sum := sha256.Sum256([]byte(r.dir.Location))
	return fmt.Sprintf("drivel-%x-", sum[:6])
}

// pipeline builds a Beam pipeline and runs it.
func (r *run) pipeline(ctx context.Context, name string, build func(beam.Scope) error) error {
	p, s := beam.NewPipelineWithRoot()
	if err := build(s); err != nil {
		return err
	}
	name = r.jobPrefix() + r.manifest.Command + "-" + name + "-" + r.dir.Run
	if !r.rehearsing {
		return runners.Run(ctx, name, p, r.Runner)
	}
	if r.Runner.Runner == "dataflow" && r.dataflowJob == nil {
		var err error
		if r.dataflowJob, err = runners.DataflowJob(ctx, name, p, r.Runner); err != nil {
			return err
		}
	}
	return runners.Run(ctx, name, p, runners.Options{})
}

// attempts is how often a pipeline is run before its failure is believed. Prism
// does not retry a bundle, and a second run skips what the first committed.
const attempts = 3

// persist repeats a step that failed for a reason that may pass.
func (r *run) persist(ctx context.Context, step func() error) error {
	for attempt := 1; ; attempt++ {
		err := step()
		futile := errors.Is(err, ErrInvalid) || errors.Is(err, fault.ErrLost) || errors.Is(err, runners.ErrCancelled)
		if err == nil || futile || attempt == attempts || ctx.Err() != nil || r.overtaken(ctx) {
			return err
		}
		progress.Notef(ctx, "Trying again after a failure: %v", err)
	}
}

// overtaken reports whether another launch of the same command has finished the run.
func (r *run) overtaken(ctx context.Context) bool {
	m, err := r.dir.Manifest(ctx)
	return err == nil && workdir.Digest(m.Claim) == r.dir.Run && !r.rehearsing
}

// follow shows the progress of workers in other processes, by counting what they have committed.
func (r *run) follow(ctx context.Context, done int64, count func() (int64, error)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var following sync.WaitGroup
	if r.Runner.Remote() {
		following.Go(func() {
			for start, last := time.Now(), false; !last; {
				// Listing costs more as a run grows, so it is done less often.
				select {
				case <-ctx.Done():
					last = true
				case <-time.After(min(time.Minute, time.Second+time.Since(start)/20)):
				}
				if now, err := count(); err == nil {
					progress.Add(ctx, int(now-done))
					done = now
				}
			}
		})
	}
	return func() {
		cancel()
		following.Wait()
	}
}
