package pipelines

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
	"github.com/drivel-go/drivel/runners"
)

// today has the form in which this release applies each rule.
var today = rundir.Versions{DataDigest: 2, Sample: 2, Defaults: 2}

// errDifferentRun is in the error for a folder that holds another run than the job's.
var errDifferentRun = errors.New("holds a different run")

// checksOutput is false for a dry run with no output, or with one in a bucket, since a dry run needs no account.
func (j Job) checksOutput() bool { return j.Output != "" && (!j.DryRun || !store.InBucket(j.Output)) }

// checkOutput refuses an output that would overlap the run's input, a model or another run.
func (r *run) checkOutput(ctx context.Context) error {
	if !r.checksOutput() {
		return nil
	}
	return runOutput(r.Output, r.manifest.Command).Check(ctx, r.sources())
}

func runOutput(location, command string) ownership.Output {
	return ownership.Output{Location: location, Kind: ownership.Run, Tables: tablesOf[command], Files: []string{store.ManifestFile}}
}

func modelSources(specs ...models.Spec) (sources []ownership.Source) {
	for _, spec := range specs {
		if spec.URI != "" {
			sources = append(sources, ownership.Source{What: "a model", Location: spec.URI})
		}
	}
	return sources
}

func (r *run) sources() []ownership.Source {
	sources := []ownership.Source{{What: "the input", Location: r.Input}}
	for _, file := range r.manifest.Inputs {
		sources = append(sources, ownership.Source{What: "the input", Location: store.Join(r.manifest.InputFolder, file.Name)})
	}
	return slices.Concat(sources, modelSources(slices.Collect(maps.Values(r.manifest.Models))...), r.alsoReads)
}

// inspect says what the folder holds. A run whose model now answers differently is a different run.
func (r *run) inspect(ctx context.Context) (workdir.Holding, error) {
	held, err := r.dir.Inspect(ctx, r.manifest.Claim)
	if err != nil || held.State == workdir.Unclaimed || held.State == workdir.Different {
		return held, err
	}
	var change string
	switch {
	case held.State == workdir.Unfinished && held.Claim.Versions != today:
		change = "another release of drivel started it, and only that one can finish it"
	case held.State == workdir.Finished && r.Overwrite:
		return held, nil
	default:
		change, err = r.changedAnswer(ctx, held)
	}
	if change != "" {
		held.State = workdir.Different
		held.Changes = []string{change}
	}
	return held, err
}

// claim takes the folder, and reports whether it already holds this run, finished.
func (r *run) claim(ctx context.Context) (finished bool, _ error) {
	held, err := r.inspect(ctx)
	if err != nil {
		return false, err
	}
	switch {
	case held.State == workdir.Unclaimed:
		err := r.dir.Take(ctx, r.manifest.Claim)
		if errors.Is(err, fs.ErrExist) { // another launch got there first
			r.Overwrite = false
			return r.claim(ctx)
		}
		return false, err
	case held.State == workdir.Unfinished:
		// It is resumed even with Overwrite, so that a scheduler's retry loses nothing.
		r.manifest.Answers = held.Claim.Answers
		return false, nil
	case r.Overwrite:
		return false, r.replace(ctx)
	case held.State == workdir.Finished:
		return true, nil
	}
	const mostChanges = 4
	return false, fault.Invalid("%s %w (%s); choose another --output, or replace it with --overwrite",
		r.dir, errDifferentRun, strings.Join(held.Changes[:min(len(held.Changes), mostChanges)], "; "))
}

// replace removes the old run only once the new one's input is known to be good, or,
// where that may be too much to read here, once the old one's jobs have ended.
func (r *run) replace(ctx context.Context) (err error) {
	if r.Runner.Remote() {
		err = runners.CancelAll(ctx, r.jobPrefix(), r.Runner)
	} else {
		err = r.rehearse(ctx)
	}
	if err != nil {
		return err
	}
	return r.dir.Replace(ctx, r.manifest.Claim)
}
