package pipelines

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// execute claims the folder and plans the run, then has work compute and publish it.
// The context must collect warnings.
func (r *run) execute(ctx context.Context, work func() error) (*Result, error) {
	r.dir.Run = workdir.Digest(r.manifest.Claim)
	if err := r.checkRunner(ctx); err != nil {
		return nil, err
	}
	if err := r.checkOutput(ctx); err != nil {
		return nil, err
	}
	if err := r.recordAnswers(ctx); err != nil {
		return nil, err
	}
	if r.DryRun {
		return r.dryRun(ctx)
	}
	finished, err := r.claim(ctx)
	if err != nil {
		return nil, err
	}
	if finished {
		return r.reuse(ctx)
	}
	err = r.planAndWork(ctx, work)
	if errors.Is(err, fault.ErrLost) && !r.overtaken(ctx) {
		progress.Notef(ctx, "%v. It will be made again.", err)
		if err = r.dir.Salvage(ctx, isCostly); err == nil {
			err = r.planAndWork(ctx, work)
		}
	}
	if err == nil || r.overtaken(ctx) {
		r.manifest.Warnings = progress.Warnings(ctx)
		err = r.dir.Finish(ctx, &r.manifest)
	}
	// Two launches that end together trip over each other's clearing up. The later one completes it.
	if err != nil && !r.overtaken(ctx) {
		return nil, err
	}
	m, err := r.dir.Manifest(ctx)
	return &Result{Estimate: &r.estimate, Manifest: m}, err
}

func (r *run) planAndWork(ctx context.Context, work func() error) error {
	r.tally = metrics.Tally{}
	r.manifest.Tables = map[string]rundir.Table{}
	err := r.plan(ctx, r.dir, true)
	if errors.Is(err, ErrInvalid) && !r.hasResults(ctx) && !r.overtaken(ctx) {
		return errors.Join(err, r.dir.Release(ctx))
	} else if err != nil {
		return err
	}
	r.manifest.RunID = r.id()
	if err := work(); err != nil {
		return err
	}
	return r.checkUnchanged(ctx)
}

// isCostly reports whether a chunk took model calls, or the index, to make.
func isCostly(key string) bool { return strings.HasPrefix(key, results) || key == indexKey }

// reuse gives the finished run that the folder holds, and raises its warnings again.
func (r *run) reuse(ctx context.Context) (*Result, error) {
	m, err := r.dir.Manifest(ctx)
	if err != nil {
		return nil, err
	}
	for _, warning := range m.Warnings {
		progress.Warnf(ctx, "%s", warning)
	}
	progress.Notef(ctx, "%s already holds this run, finished. --overwrite would run it again.", r.Output)
	r.dir.Run = workdir.Digest(m.Claim)
	return &Result{Manifest: m}, r.dir.RemoveWork(ctx)
}

func (r *run) dryRun(ctx context.Context) (*Result, error) {
	if err := r.rehearse(ctx); err != nil {
		return nil, err
	}
	r.announce(ctx)
	result := &Result{Estimate: &r.estimate, DataflowJob: r.dataflowJob}
	if r.Output == "" {
		return result, nil
	}
	// What the folder holds is no reason for a dry run to fail.
	if held, err := r.inspect(ctx); err == nil && held.State == workdir.Finished {
		progress.Notef(ctx, "%s already holds this run, finished.", r.Output)
		result.Manifest, _ = r.dir.Manifest(ctx)
	}
	return result, nil
}

func (r *run) hasResults(ctx context.Context) bool {
	keys, err := r.dir.Committed(ctx, results+"**")
	return err != nil || len(keys) > 0
}

// rehearse plans the run in a temporary folder, on this machine.
func (r *run) rehearse(ctx context.Context) error {
	temp, err := os.MkdirTemp("", "drivel-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	r.rehearsing = true
	defer func() { r.rehearsing = false }()
	return r.plan(ctx, workdir.Dir{Location: temp}, r.DryRun && r.prepare != nil)
}
