package run

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// claim takes each branch's folder, and gives the branches that have work left.
// If any folder holds a run that may not be replaced, it takes none.
func (c Config) claim(ctx context.Context, branches []branch) (unfinished []branch, _ error) {
	holdings, err := c.inspectAll(ctx, branches)
	if err != nil {
		return nil, err
	}
	var fresh, replacing []branch
	for i, b := range branches {
		switch held := holdings[i]; held.State {
		case workdir.Unclaimed:
			fresh = append(fresh, b)
		case workdir.Unfinished:
			// It is resumed even with Overwrite, so that a scheduler's retry loses nothing.
			b.claim.Answers = held.Claim.Answers
		case workdir.Different:
			replacing = append(replacing, b)
		case workdir.Finished:
			if err := b.reuse(); err != nil {
				return nil, err
			}
			continue
		}
		unfinished = append(unfinished, b)
	}
	for _, b := range fresh {
		err := b.dir.Take(ctx, b.claim)
		if errors.Is(err, fs.ErrExist) { // another launch got there first
			return c.claim(ctx, branches)
		} else if err != nil {
			return nil, err
		}
	}
	return unfinished, c.replace(ctx, replacing, unfinished)
}

// inspectAll says what each folder holds. Any that it calls Different is to be replaced.
func (c Config) inspectAll(ctx context.Context, branches []branch) ([]workdir.Holding, error) {
	// Overwrite runs a finished command again. One that stopped between its runs' ends only goes on.
	again := c.Overwrite && !slices.ContainsFunc(branches, func(b branch) bool { return !b.dir.HasManifest(ctx) })
	var holdings []workdir.Holding
	for _, b := range branches {
		if again {
			holdings = append(holdings, workdir.Holding{State: workdir.Different})
			continue
		}
		held, err := b.inspect(ctx)
		if err != nil {
			return nil, err
		}
		if held.State == workdir.Different && !c.Overwrite {
			const mostChanges = 4
			changes := strings.Join(held.Changes[:min(len(held.Changes), mostChanges)], "; ")
			return nil, fault.Invalid("%s holds a different run (%s); choose another --output, or replace it with --overwrite", b.dir, changes)
		}
		holdings = append(holdings, held)
	}
	return holdings, nil
}

// inspect says what the folder holds. A run whose model now answers differently is a different run.
func (b branch) inspect(ctx context.Context) (workdir.Holding, error) {
	held, err := b.dir.Inspect(ctx, b.claim)
	if err != nil || held.State == workdir.Unclaimed || held.State == workdir.Different {
		return held, err
	}
	change := "another release of drivel started it, and only that one can finish it"
	if held.State == workdir.Finished || held.Claim.Versions == today {
		change, err = b.changedAnswer(ctx, held)
	}
	if change != "" {
		return workdir.Holding{State: workdir.Different, Changes: []string{change}}, nil
	}
	return held, err
}

// reuse raises the warnings of the finished run again.
func (b branch) reuse() error {
	m, err := b.dir.Manifest(b.warnings)
	if err != nil {
		return err
	}
	for _, warning := range m.Warnings {
		progress.Warnf(b.warnings, "%s", warning)
	}
	progress.Notef(b.warnings, "%s already holds this run, finished. --overwrite would run it again.", b.Output)
	return nil
}

// replace removes the old runs only once the new ones' input is known to be good. So it first plans all the unfinished branches, beside the old runs' files.
func (c Config) replace(ctx context.Context, replacing, unfinished []branch) error {
	if len(replacing) == 0 {
		return nil
	}
	if err := c.cancelJobs(ctx, replacing); err != nil {
		return err
	}
	if err := clearChunks(ctx, replacing); err != nil {
		return err
	}
	launcher := c.launcher(ctx, unfinished)
	launcher.overtaken = func() bool { return false } // the manifests there are the old runs'
	if _, err := c.plan(ctx, launcher, unfinished, keepRows); err != nil {
		return errors.Join(err, clearChunks(context.WithoutCancel(ctx), replacing), releaseUnstarted(ctx, unfinished))
	}
	for _, b := range replacing {
		if err := b.dir.Replace(ctx, b.claim); err != nil {
			return err
		}
	}
	return nil
}

func clearChunks(ctx context.Context, branches []branch) error {
	for _, b := range branches {
		if err := b.dir.ClearChunks(ctx); err != nil {
			return err
		}
	}
	return nil
}

// releaseUnstarted gives up the claims that have cost nothing yet, so that a corrected command is no mismatch.
func releaseUnstarted(ctx context.Context, branches []branch) error {
	for _, b := range branches {
		saved, err := b.dir.Committed(ctx, resultsPrefix+"**")
		if err != nil || len(saved) > 0 || b.dir.HasManifest(ctx) {
			continue
		}
		if err := b.dir.Release(ctx); err != nil {
			return err
		}
	}
	return nil
}
