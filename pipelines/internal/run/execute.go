package run

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/sent"
	"github.com/drivel-go/drivel/pipelines/internal/gauge"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// Execute runs tasks of different kinds, in three Beam jobs: plan, compute and publish. If any task has an
// Index, a fourth builds those. One that Leads has a compute and a publish job of its own, which makes six. Each task leaves a run in its own folder, which a later call resumes.
// Warnings that the context has collected go into every manifest.
func Execute(ctx context.Context, c Config, tasks ...Task) ([]Result, error) {
	if err := c.reach(tasks...).CheckRunner(ctx); err != nil {
		return nil, err
	}
	if err := c.checkOutputs(ctx, tasks); err != nil {
		return nil, err
	}
	var branches []branch
	e := &identity.Examiner{Tolerance: c.AnswerTolerance}
	for _, t := range tasks {
		sent.To(ctx).Audit(t.audited())
		b, err := c.newBranch(ctx, t, e)
		if err != nil {
			return nil, err
		}
		branches = append(branches, b)
	}
	if c.DryRun {
		return c.dryRun(ctx, branches)
	}
	unfinished, replacing, err := c.claim(ctx, branches)
	if err != nil {
		return nil, err
	}
	if err := c.dropMixed(ctx, unfinished); err != nil {
		return nil, err
	}
	if err := c.planAndReplace(ctx, replacing, unfinished); err != nil {
		return nil, err
	}
	refused := refusals{}
	estimates, err := c.finishAll(ctx, unfinished, refused)
	if err != nil {
		return nil, err
	}
	return results(ctx, branches, estimates, refused)
}

// finishAll works until each branch has its manifest, whichever launch writes that. It gives their estimates, by folder.
func (c Config) finishAll(ctx context.Context, branches []branch, refused refusals) (map[string]*gauge.Estimate, error) {
	estimates := map[string]*gauge.Estimate{}
	for salvaged := false; len(branches) > 0; {
		planned, err := c.prepare(ctx, branches, refused)
		for _, p := range planned {
			estimates[p.dir.Location] = &p.estimate
		}
		if err == nil {
			err = c.work(ctx, planned, refused)
		}
		if err == nil && slices.ContainsFunc(branches, leads) {
			branches = without(branches, leads)
			if c.Led != nil {
				c.Led(ctx)
			}
			continue
		}
		if err == nil {
			break
		}
		branches = slices.DeleteFunc(slices.Clone(branches), func(b branch) bool { return refused[b.Kind] != nil })
		left := slices.DeleteFunc(slices.Clone(branches), func(b branch) bool { return b.isFinished(ctx) })
		replaced := abandonIfReplaced(ctx, left)
		switch {
		case replaced != nil:
			return nil, replaced
		case len(left) < len(branches):
			// Two launches that end together trip over each other's clearing up.
			branches = left
		case errors.Is(err, fault.ErrLost) && !salvaged:
			progress.Notef(ctx, "%v. It will be made again.", err)
			salvaged = true
			if err := salvage(ctx, branches); err != nil {
				return nil, err
			}
		default:
			return nil, err
		}
	}
	return estimates, nil
}

func leads(b branch) bool   { return b.Leads }
func follows(b branch) bool { return b.Follows != nil }

func without(branches []branch, is func(branch) bool) []branch {
	return slices.DeleteFunc(slices.Clone(branches), is)
}

// prepare plans the branches, unless that was done, and gives those that can start: any that lead, or else all.
// It gives up the claims of a run whose input is unusable.
func (c Config) prepare(ctx context.Context, branches []branch, refused refusals) ([]planned, error) {
	l := c.launcher(ctx, branches)
	all, err := c.plan(ctx, l, without(branches, follows), keepRows)
	switch {
	case err != nil:
	case slices.ContainsFunc(branches, leads):
		all = slices.DeleteFunc(all, func(p planned) bool { return !p.Leads })
	default:
		all, err = c.index(ctx, l, all, without(branches, func(b branch) bool { return !follows(b) }), refused)
	}
	if errors.Is(err, fault.ErrInvalid) {
		return nil, errors.Join(err, releaseUnstarted(ctx, branches))
	}
	return all, errors.Join(err, refused.release(ctx, branches))
}

func (c Config) work(ctx context.Context, all []planned, refused refusals) error {
	if len(all) == 0 {
		return nil
	}
	if err := c.begin(ctx); err != nil {
		return err
	}
	for _, p := range all {
		c.announce(ctx, p)
	}
	all, err := c.computeDespiteRefusals(ctx, all, refused)
	if err != nil || len(all) == 0 {
		return err
	}
	published, err := c.publish(ctx, all)
	if err != nil {
		return err
	}
	if err := c.checkPublished(ctx, all, published); err != nil {
		return err
	}
	for i, p := range all {
		if err := c.conclude(ctx, p, published[i]); err != nil {
			return err
		}
	}
	return nil
}

// abandonIfReplaced is an error if a folder has been given to another run. It removes what this one has committed there since.
func abandonIfReplaced(ctx context.Context, branches []branch) error {
	for _, b := range branches {
		if owner, _ := b.dir.Owner(ctx); owner != "" && owner != b.dir.Run {
			return errors.Join(b.dir.CheckOwner(ctx), b.dir.ClearChunks(ctx))
		}
	}
	return nil
}

// salvage keeps only what took model calls to make, and the index.
func salvage(ctx context.Context, branches []branch) error {
	costly := func(key string) bool { return strings.HasPrefix(key, workdir.Results) || key == indexKey }
	for _, b := range branches {
		if err := b.dir.Salvage(ctx, costly); err != nil {
			return err
		}
	}
	return nil
}

func results(ctx context.Context, branches []branch, estimates map[string]*gauge.Estimate, refused refusals) (all []Result, _ error) {
	for _, b := range branches {
		if cause := refused[b.Kind]; cause != nil {
			all = append(all, Result{Refusal: cause.Error()})
			continue
		}
		m, err := b.dir.Manifest(ctx)
		if err != nil {
			return nil, err
		}
		// A launch that was killed or overtaken at its very end leaves chunks. The run is whole without their going.
		_ = workdir.Dir{Location: b.dir.Location, Run: workdir.Digest(m.Claim)}.RemoveWork(ctx)
		all = append(all, Result{Estimate: estimates[b.dir.Location], Manifest: m, Witnesses: b.resuming(m.Claim).witnesses})
	}
	return all, nil
}
