// Package runners runs a built pipeline, cancels it with its context, and turns
// its failure into one readable error. It sets none of Beam's global options.
package runners

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/extworker"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/runnerlib"

	"github.com/drivel-go/drivel/internal/fault"
)

// Options choose where a pipeline runs. The zero value is embedded Prism, with
// its worker in this process.
type Options struct {
	// Runner is "prism".
	Runner string
	// WorkerPool is the host:port of a Beam external worker pool that runs this
	// same binary, to use instead of this process.
	WorkerPool string
}

// Validate refuses a runner that does not exist.
func (o Options) Validate() error {
	if o.Runner != "" && o.Runner != "prism" {
		return fault.Invalid("--runner is %q; the only runner is prism", o.Runner)
	}
	return nil
}

// Run runs p to its end. The program must have called beam.Init. Prism logs
// through slog's default logger.
func Run(ctx context.Context, name string, p *beam.Pipeline, o Options) (err error) {
	if !beam.Initialized() {
		return errors.New("runners: call beam.Init at the start of main")
	}
	if err := o.Validate(); err != nil {
		return err
	}
	jobs, err := embeddedPrism()
	if err != nil {
		return err
	}
	if o.WorkerPool == "" {
		// DoFns get ctx's values and its cancellation through this worker.
		var worker *extworker.Loopback
		if worker, err = extworker.StartLoopback(ctx, 0); err != nil {
			return err
		}
		defer func() { retire(worker, err == nil) }()
		o.WorkerPool = worker.EnvironmentConfig(ctx)
	}
	err = submit(ctx, jobs, name, p, o.WorkerPool)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return fault.Recover(err)
	}
	return nil
}

// retire stops a worker pool. A job that ended early may not have dialled its
// pool yet, and Prism panics if it then finds none.
func retire(worker *extworker.Loopback, jobDone bool) {
	stop := func() { _ = worker.Stop(context.Background()) } // it has no way to fail
	if jobDone {
		stop()
	} else {
		time.AfterFunc(time.Minute, stop)
	}
}

func submit(ctx context.Context, jobs jobpb.JobServiceClient, name string, p *beam.Pipeline, pool string) error {
	edges, _, err := p.Build()
	if err != nil {
		return err
	}
	environment, err := graphx.CreateEnvironment(ctx, graphx.URNEnvExternal, func(context.Context) string { return pool })
	if err != nil {
		return err
	}
	graph, err := graphx.Marshal(edges, &graphx.Options{Environment: environment})
	if err != nil {
		return err
	}
	// A job is always submitted whole, so that there is an id to cancel.
	steady := context.WithoutCancel(ctx)
	// DoFns spread over the cores themselves, and Prism's splits would only idle them.
	id, _, token, err := runnerlib.Prepare(steady, jobs, graph, &runnerlib.JobOptions{Name: name, Experiments: []string{"prism_disable_sdf_split"}})
	if err != nil {
		return err
	}
	if id, err = runnerlib.Submit(steady, jobs, id, token); err != nil {
		return err
	}
	waiting, giveUp := context.WithCancel(steady)
	defer giveUp()
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(time.Second, giveUp)
		_, _ = jobs.Cancel(waiting, &jobpb.CancelJobRequest{JobId: id}) // it may have ended already
	})()
	if err := runnerlib.WaitForCompletion(waiting, jobs, id); err != nil {
		return err
	}
	// Waiting also ends well for a job that was cancelled.
	state, err := jobs.GetState(waiting, &jobpb.GetJobStateRequest{JobId: id})
	if err == nil && state.GetState() != jobpb.JobState_DONE {
		err = fmt.Errorf("the job %s ended as %v", name, state.GetState())
	}
	return err
}
