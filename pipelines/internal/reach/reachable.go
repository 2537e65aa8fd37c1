// Package reach makes sure that a cluster's workers have what a job needs: its files, tokens and runtimes.
package reach

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/python"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/runners"
)

// A Job is what its workers have to reach.
type Job struct {
	Runner runners.Options
	DryRun bool
	// Locations are of its output, inputs and models, by what they are.
	Locations map[string]string
	Models    []models.Spec
}

// localPaths are the locations that are this machine's files. That of a model in Python is no path, since its file is shipped.
func (j Job) localPaths() map[string]string {
	paths := maps.Clone(j.Locations)
	maps.DeleteFunc(paths, func(_, path string) bool { return !filepath.IsAbs(path) })
	return paths
}

// CheckRunner fails fast on a cluster that is not there, or that cannot have this machine's files.
func (j Job) CheckRunner(ctx context.Context) error {
	var unreachable fault.Checks
	paths := j.localPaths()
	for _, what := range slices.Sorted(maps.Keys(paths)) {
		switch {
		case j.Runner.Runner != "dataflow":
		case j.DryRun:
			progress.Notef(ctx, "A real run could not use the local %s, %s.", what, paths[what])
		default:
			unreachable.Add(fault.Invalid("Dataflow's workers cannot see the %s, %s; use gs://, or a Hub name for a model", what, paths[what]))
		}
	}
	if j.Runner.Remote() && slices.ContainsFunc(j.Models, func(spec models.Spec) bool { return python.IsLive(spec.URI) }) {
		return fault.Invalid("a cluster's workers cannot call an object in this Python session; save it, and give it as py:FILE.py:NAME")
	}
	if j.Runner.Environment == "" {
		unreachable.Add(j.needs().checkStockImage())
	}
	if err := unreachable.Err(); err != nil || j.DryRun {
		return err
	}
	return runners.Check(ctx, j.Runner)
}

// OnWorkers is the check for a run's folder, in which the launcher has put the list of splits.
func (j Job) OnWorkers(dir workdir.Dir) Check {
	check := Check{Paths: j.localPaths(), Needs: j.needs(), Dir: dir}
	if j.DryRun {
		delete(check.Paths, "output")
	}
	return check
}

const shareIt = "use gs:// or s3://, a Hub name for a model, or a file system that they share"

// A Check is what a worker checks before it reads a row.
type Check struct {
	Paths map[string]string
	Needs needs
	// Dir has the list of splits, which the launcher has just put there.
	Dir workdir.Dir
}

// Here makes it in this process.
func (r Check) Here(ctx context.Context) error {
	for _, what := range slices.Sorted(maps.Keys(r.Paths)) {
		if _, err := os.Stat(r.Paths[what]); err != nil {
			return fault.Invalid("the workers cannot see the %s, %s; %s", what, r.Paths[what], shareIt)
		}
	}
	listed, err := r.Dir.Has(ctx, workdir.Splits)
	if err != nil {
		return onThisWorker(err)
	}
	if !listed {
		return fault.Invalid("what the workers see at %s is not this run's folder; %s", r.Dir, shareIt)
	}
	if err := r.Needs.check(ctx); err != nil {
		return onThisWorker(err)
	}
	return nil
}

func onThisWorker(err error) error {
	host, _ := os.Hostname()
	return fmt.Errorf("on the worker %s: %w", host, err)
}

// Before passes keyed elements on, once their worker has made the check.
func (r Check) Before(s beam.Scope, in beam.PCollection) beam.PCollection {
	return beam.ParDo(s, &reachFn{Check: r}, in)
}

func init() { beam.RegisterDoFn(&reachFn{}) }

type reachFn struct {
	Check   Check
	checked bool
}

func (f *reachFn) ProcessElement(ctx context.Context, key string, value beam.V) (string, beam.V, error) {
	if !f.checked {
		if err := f.Check.Here(ctx); err != nil {
			return key, value, fault.Mark(err)
		}
		f.checked = true
	}
	return key, value, nil
}
