package run

import (
	"context"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// resuming holds the models to the answers that they gave at the start of a stored run.
func (b branch) resuming(stored rundir.Claim) branch {
	b.isResumed = true
	b.claim.Answers = stored.Answers
	b.witnesses = slices.Clone(b.witnesses)
	for i, w := range b.witnesses {
		b.witnesses[i].Fixed = stored.Answers[w.Role]
	}
	return b
}

// checkStored gives an identity.Change if a classifier answers differently from the run in the folder.
func (b branch) checkStored(ctx context.Context, held workdir.Holding) error {
	for _, w := range b.resuming(held.Claim).witnesses {
		if err := w.CheckLoaded(ctx); err != nil {
			return err
		}
		if held.State != workdir.Finished {
			continue
		}
		m, err := b.dir.Manifest(ctx)
		if err != nil {
			return err
		}
		if _, err := w.CheckOwn(ctx, b.tables(m.Tables, true), false); err != nil {
			return err
		}
	}
	return nil
}

func (b branch) tables(written map[string]rundir.Table, isOld bool) identity.Tables {
	return identity.Tables{Folder: b.dir.Location, Kind: b.Kind, Names: slices.Collect(maps.Keys(written)), Settings: b.claim.Settings, IsOld: isOld}
}

// checkPublished fails a run whose tables are not the answers of its models as they are now. It counts the repeats of one that wavers.
func (c Config) checkPublished(ctx context.Context, all []planned, found []published) error {
	for i, p := range all {
		ctx := p.warnings.In(ctx)
		for _, w := range p.witnesses {
			repeats, err := w.CheckOwn(ctx, p.tables(found[i].tables, p.isResumed), true)
			if err != nil {
				return stopAtLateChange(ctx, all, w, err)
			}
			if repeats != nil {
				progress.Warnf(ctx, "The %s gives one text different answers. Rates of flips include that, and a finding counts only what lies beyond it.", w.Role)
			}
			if len(repeats) > 0 {
				found[i].repeats = repeats
			}
		}
		if len(p.witnesses) > 0 && c.AnswerTolerance > 0 {
			progress.Warnf(ctx, "With --answer-tolerance, these answers may be of models whose probabilities differ by up to %v.", c.AnswerTolerance)
		}
	}
	return nil
}
