package run

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/runners"
)

// dryRun plans in temporary folders, on this machine.
func (c Config) dryRun(ctx context.Context, branches []branch) ([]Result, error) {
	temp, err := os.MkdirTemp("", "drivel-*")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	elsewhere := slices.Clone(branches)
	for i := range elsewhere {
		elsewhere[i].dir.Location = filepath.Join(temp, strconv.Itoa(i))
	}
	var dataflowJob []byte
	here := c.launcher(ctx, branches)
	here.run = func(ctx context.Context, name string, p *beam.Pipeline) (err error) {
		if c.Runner.Runner == "dataflow" && dataflowJob == nil {
			if dataflowJob, err = runners.DataflowJob(ctx, name, p, c.Runner); err != nil {
				return err
			}
		}
		return runners.Run(ctx, name, p, runners.Options{})
	}
	here.overtaken = func() bool { return false }
	all, err := c.plan(ctx, here, elsewhere, countRows)
	if err != nil {
		return nil, err
	}
	if all, err = c.index(ctx, here, all); err != nil {
		return nil, err
	}
	var results []Result
	for i, p := range all {
		c.announce(p)
		results = append(results, Result{Estimate: &p.estimate, Manifest: branches[i].finishedRun(ctx), DataflowJob: dataflowJob})
	}
	return results, nil
}

// finishedRun is nil unless the folder holds this run, finished. What else it holds is no reason for a dry run to fail.
func (b branch) finishedRun(ctx context.Context) *rundir.Manifest {
	if b.Output == "" {
		return nil
	}
	held, err := b.inspect(ctx)
	if err != nil || held.State != workdir.Finished {
		return nil
	}
	progress.Notef(ctx, "%s already holds this run, finished.", b.Output)
	m, _ := b.dir.Manifest(ctx)
	return m
}
