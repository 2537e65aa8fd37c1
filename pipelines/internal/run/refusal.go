package run

import (
	"context"
	"errors"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/bandit"
)

// refusals say why Dispensable tasks are not run.
type refusals map[*catalog.Kind]error

// release gives up the folders of the branches that have refused.
func (r refusals) release(ctx context.Context, branches []branch) error {
	for _, b := range branches {
		if r[b.Kind] == nil {
			continue
		}
		if err := b.dir.Release(ctx); err != nil {
			return err
		}
	}
	return nil
}

// stillTrying gives the branches that have got no further than the round in which they try their input.
func stillTrying(ctx context.Context, all []planned) (trying []branch, _ error) {
	for _, p := range all {
		if p.Index == nil || !p.Index.TriesFirst {
			continue
		}
		batches, err := p.dir.Probes(ctx)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(batches, func(b bandit.Key) bool { return b.Round > 0 }) {
			trying = append(trying, p.branch)
		}
	}
	return trying, nil
}

// computeDespiteRefusals is compute, and gives the branches that it has computed. A runner does not say which branch
// found too little data, so it is those that were still trying theirs.
func (c Config) computeDespiteRefusals(ctx context.Context, all []planned, refused refusals) ([]planned, error) {
	cause := c.compute(ctx, all)
	if !errors.Is(cause, fault.ErrTooLittle) {
		return all, cause
	}
	trying, err := stillTrying(ctx, all)
	if err != nil || len(trying) == 0 {
		return nil, errors.Join(cause, err)
	}
	for _, b := range trying {
		if err := b.dir.Release(ctx); err != nil {
			return nil, errors.Join(cause, err)
		}
		if !b.Dispensable {
			return nil, cause
		}
		refused[b.Kind] = cause
	}
	rest := slices.DeleteFunc(slices.Clone(all), func(p planned) bool { return refused[p.Kind] != nil })
	if len(rest) == 0 {
		return nil, nil
	}
	return rest, c.compute(ctx, rest)
}
