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
	var dataflowJob []byte
	here := c.localLauncher(ctx, branches)
	here.run = func(ctx context.Context, name string, p *beam.Pipeline, local runners.Options) (err error) {
		if c.Runner.Runner == "dataflow" && dataflowJob == nil {
			c.Runner.Work = local.Work
			if dataflowJob, err = runners.DataflowJob(ctx, name, p, c.Runner); err != nil {
				return err
			}
		}
		return runners.Run(ctx, name, p, local)
	}
	var all []planned
	refused := refusals{}
	err := inTemporaryFolders(branches, func(elsewhere []branch) (err error) {
		if all, err = c.plan(ctx, here, elsewhere, countRows); err != nil {
			return err
		}
		all, err = c.index(ctx, here, all, nil, refused)
		return err
	})
	if err != nil {
		return nil, err
	}
	var results []Result
	for _, b := range branches {
		at := slices.IndexFunc(all, func(p planned) bool { return p.Kind == b.Kind })
		if at < 0 {
			results = append(results, Result{Refusal: refused[b.Kind].Error()})
			continue
		}
		c.announce(ctx, all[at])
		results = append(results, Result{Estimate: &all[at].estimate, Manifest: c.finishedRun(ctx, b), DataflowJob: dataflowJob})
	}
	return results, nil
}

func inTemporaryFolders(branches []branch, work func([]branch) error) error {
	temp, err := os.MkdirTemp("", "drivel-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	elsewhere := slices.Clone(branches)
	for i := range elsewhere {
		elsewhere[i].dir.Location = filepath.Join(temp, strconv.Itoa(i))
	}
	return work(elsewhere)
}

// localLauncher runs on this machine, whatever the runner.
func (c Config) localLauncher(ctx context.Context, branches []branch) launcher {
	c.Runner = runners.Options{}
	here := c.launcher(ctx, branches)
	here.overtaken = func() bool { return false }
	return here
}

// finishedRun is nil unless the folder holds this run, finished. What else it holds is no reason for a dry run to fail.
func (c Config) finishedRun(ctx context.Context, b branch) *rundir.Manifest {
	if b.Output == "" {
		return nil
	}
	held, err := c.inspect(ctx, b)
	if held.State == workdir.Different && !c.Overwrite {
		progress.Notef(ctx, "A real run would stop: %v.", b.differentRun(held))
	}
	if err != nil || held.State != workdir.Finished {
		return nil
	}
	progress.Notef(ctx, "%s already holds this run, finished.", b.Output)
	m, _ := b.dir.Manifest(ctx)
	return m
}
