package run

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/sent"
	"github.com/drivel-go/drivel/pipelines/internal/gauge"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/transforms/batch"
)

// compute runs every branch's Compute in one job.
func (c Config) compute(ctx context.Context, all []planned) error {
	before, err := c.loggedCalls(ctx, all)
	if err != nil {
		return err
	}
	if err := c.launchCompute(ctx, all); err != nil {
		return err
	}
	after, err := c.loggedCalls(ctx, all)
	sent.To(ctx).AddElsewhere(max(0, after-before))
	return err
}

func (c Config) launchCompute(ctx context.Context, all []planned) error {
	l := c.launcher(ctx, branchesOf(all))
	g := gaugeOf(all)
	for _, p := range all {
		if err := p.commitAgainst(ctx); err != nil {
			return err
		}
	}
	l.advanced = watchAdvance(func() (int64, error) { return g.Committed(ctx) })
	return l.retry(ctx, func() error {
		done, err := g.Committed(ctx)
		if err != nil {
			return err
		}
		ctx, end := g.Show(ctx, done, c.Runner.Remote())
		defer end()
		l.work = workOf(all, 1-float64(done)/float64(max(1, g.Total())))
		return l.launch(ctx, "compute", func(s beam.Scope) error {
			for _, p := range all {
				if err := p.Compute(s.Scope(p.Kind.Name), c.stagesOf(ctx, p)); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func gaugeOf(all []planned) gauge.Gauge {
	var branches []gauge.Branch
	for _, p := range all {
		b := gauge.Branch{Doing: p.Doing, Dir: p.dir, Estimate: p.estimate}
		if p.Index == nil {
			b.Watched = p.Watched
		}
		branches = append(branches, b)
	}
	return gauge.New(branches)
}

// workOf is a share of the branches' Computes. A model behind a URL takes no core of the workers'.
func workOf(all []planned, share float64) (work runners.Work) {
	for _, p := range all {
		work.Pieces += 1 + int(share*float64(p.pieces()))
		if !strings.HasPrefix(p.Model.Spec.URI, "http") {
			work.CoreSeconds += share * p.estimate.CoreSeconds
		}
	}
	return work
}

// pieces is how many cores a branch's Compute can keep busy.
func (p planned) pieces() int {
	if p.Index == nil {
		return p.Chunks
	}
	// Its rounds come one after another.
	const rounds = 8
	return int(p.estimate.CoreSeconds / batch.Defaults().Seconds / rounds)
}

func (c Config) stagesOf(ctx context.Context, p planned) Stages {
	stages := Stages{dir: p.dir, lanes: []lane{onlyLane}, witnesses: p.witnesses, calls: c.callLogOf(p.Task), Language: p.saved().Language()}
	stages.Selected = p.Selected
	stages.IsRemote = c.Runner.Remote()
	stages.Has = func(keys ...string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool {
			has, _ := p.dir.Has(ctx, key) // doing a step again is harmless
			return !has
		})
	}
	stages.against = func(s beam.Scope) ([]beam.PCollection, error) { return c.readAgainst(s, p) }
	if p.Against != nil {
		stages.AgainstBytes = p.Against.Bytes()
	}
	if p.canReread() {
		stages.data = p.Input.Data
	}
	// Any other model keeps every core busy on one chunk, and so a kill loses only that one.
	if score.IsCheap(p.Model.Profile) {
		stages.lanes = c.lanes()
	}
	return stages
}

func branchesOf(all []planned) (branches []branch) {
	for _, p := range all {
		branches = append(branches, p.branch)
	}
	return branches
}
