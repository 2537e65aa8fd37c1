package run

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

// compute runs every branch's Compute in one job.
func (c Config) compute(ctx context.Context, all []planned) error {
	l := c.launcher(ctx, branchesOf(all))
	return l.retry(ctx, func() error {
		ctx, end, err := c.showProgress(ctx, all)
		if err != nil {
			return err
		}
		defer end()
		return l.launch(ctx, "compute", func(s beam.Scope) error {
			for _, p := range all {
				if err := p.Compute(s.Scope(p.Kind.Name), Stages{p.dir, p.saved().LooksForeign()}); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func branchesOf(all []planned) (branches []branch) {
	for _, p := range all {
		branches = append(branches, p.branch)
	}
	return branches
}
