package run

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// claim takes each branch's folder. It gives the branches that have work left, and those among them whose
// folders still hold a run that is to be replaced. If any holds one that may not be, it takes none.
func (c Config) claim(ctx context.Context, branches []branch) (unfinished, replacing []branch, err error) {
	// Each try can lose one more folder to another launch.
	for range len(branches) + 1 {
		unfinished, replacing, err = c.tryToClaim(ctx, branches)
		if !errors.Is(err, fs.ErrExist) {
			return unfinished, replacing, err
		}
	}
	return nil, nil, fault.Invalid("something that is no claim lies where %s is to go in %s; move it, or choose another --output", store.ClaimFile, c.Output)
}

// tryToClaim gives fs.ErrExist if another launch got to a folder first.
func (c Config) tryToClaim(ctx context.Context, branches []branch) (unfinished, replacing []branch, _ error) {
	holdings, err := c.inspectAll(ctx, branches)
	if err != nil {
		return nil, nil, err
	}
	for i, b := range branches {
		switch held := holdings[i]; held.State {
		case workdir.Unclaimed:
			err = b.dir.Take(ctx, b.claim)
			unfinished = append(unfinished, b)
		case workdir.Unfinished:
			// It is resumed even with Overwrite, so that a scheduler's retry loses nothing.
			unfinished = append(unfinished, b.resuming(held.Claim))
		case workdir.Different:
			unfinished = append(unfinished, b)
			replacing = append(replacing, b)
		case workdir.Finished:
			err = c.reuse(ctx, b)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return unfinished, replacing, nil
}

// inspectAll says what each folder holds. Any that it calls Different is to be replaced.
func (c Config) inspectAll(ctx context.Context, branches []branch) ([]workdir.Holding, error) {
	// Overwrite runs a finished command again. One that stopped between its runs' ends only goes on.
	isUnderWay := func(b branch) bool { return ownership.HoldsRun(ctx, b.dir.Location) && !b.dir.HasManifest(ctx) }
	again := c.Overwrite && !c.WasBegun && !slices.ContainsFunc(branches, isUnderWay)
	var holdings []workdir.Holding
	for _, b := range branches {
		if again && b.dir.HasManifest(ctx) {
			holdings = append(holdings, workdir.Holding{State: workdir.Different})
			continue
		}
		held, err := c.inspect(ctx, b)
		if err != nil {
			return nil, err
		}
		if held.State == workdir.Different && !c.Overwrite {
			return nil, b.differentRun(held)
		}
		holdings = append(holdings, held)
	}

	// The other runs are of the old model too, whether or not their own texts show it.
	if slices.ContainsFunc(holdings, func(held workdir.Holding) bool { return held.HasOtherModel }) {
		for i := range holdings {
			if holdings[i].State != workdir.Unclaimed {
				holdings[i].State = workdir.Different
			}
		}
	}
	return holdings, nil
}

func (b branch) differentRun(held workdir.Holding) error {
	if held.WayOn != "" {
		return fault.Invalid("%s holds a different run (%s). %s", b.dir, held.Changes[0], held.WayOn)
	}
	const mostChanges = 4
	changes := strings.Join(held.Changes[:min(len(held.Changes), mostChanges)], "; ")
	return fault.Invalid("%s holds a different run (%s); choose another --output, or replace it with --overwrite", b.dir, changes)
}

// reuse raises the warnings of the finished run again.
func (c Config) reuse(ctx context.Context, b branch) error {
	m, err := b.dir.Manifest(ctx)
	if err != nil {
		return err
	}
	for _, warning := range m.Warnings {
		progress.Warnf(b.warnings.In(ctx), "%s", warning)
	}
	if c.Overwrite {
		progress.Notef(ctx, "%s already holds this run, finished. It is kept, since the rest of the command is not.", b.Output)
	} else {
		progress.Notef(ctx, "%s already holds this run, finished. --overwrite would run it again.", b.Output)
	}
	return nil
}

// planAndReplace removes the old runs only once the new ones' input is known to be good. So it first runs
// the plan job of all the unfinished branches, beside the old runs' files. They later find their plans committed.
func (c Config) planAndReplace(ctx context.Context, replacing, unfinished []branch) error {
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
	if _, err := c.plan(ctx, launcher, without(unfinished, follows), keepRows); err != nil {
		return errors.Join(err, clearChunks(context.WithoutCancel(ctx), replacing), releaseUnstarted(ctx, unfinished))
	}
	if err := c.begin(ctx); err != nil {
		return err
	}
	for _, b := range replacing {
		if err := b.dir.Replace(ctx, b.claim); err != nil {
			return err
		}
	}
	return nil
}

func (c Config) begin(ctx context.Context) error {
	if c.Begin == nil {
		return nil
	}
	return c.Begin(ctx)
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
		saved, err := b.dir.Committed(ctx, workdir.Results+"**")
		if err != nil || len(saved) > 0 || b.dir.HasManifest(ctx) {
			continue
		}
		if err := b.dir.Release(ctx); err != nil {
			return err
		}
	}
	return nil
}
