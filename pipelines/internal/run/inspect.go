package run

import (
	"context"
	"errors"

	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// inspect says what the folder holds. A run whose claim matches may still be a different one.
func (c Config) inspect(ctx context.Context, b branch) (workdir.Holding, error) {
	held, err := b.dir.Inspect(ctx, b.claim)
	if err != nil || held.State == workdir.Unclaimed || held.State == workdir.Different {
		return held, err
	}
	change, err := c.hiddenChange(ctx, b, held)
	if change != "" {
		return workdir.Holding{State: workdir.Different, Changes: []string{change}}, nil
	}
	if err != nil {
		return held, err
	}

	err = b.checkStored(ctx, held)
	other, hasChanged := errors.AsType[identity.Change](err)
	if !hasChanged {
		return held, err
	}
	different := workdir.Holding{State: workdir.Different, Changes: []string{other.Error()}, HasOtherModel: true}
	if held.State == workdir.Unfinished || c.WasBegun {
		different.WayOn = other.WayOn()
	}
	return different, nil
}

// hiddenChange is a difference from the folder's run that the two claims do not show, or is empty. It asks no model.
func (c Config) hiddenChange(ctx context.Context, b branch, held workdir.Holding) (string, error) {
	isUnfinished := held.State == workdir.Unfinished
	versions := held.Claim.Versions
	// Weights are all that a finished sample of the version before lacks, unless it favoured some rows.
	if !isUnfinished && versions.Sample == currentVersions.Sample-1 && held.Claim.Setting("cover_labels") == "" {
		versions.Sample++
	}
	switch {
	case versions != currentVersions, isUnfinished && held.Claim.WorkVersion != workVersion:
		return "another release of drivel started it", nil
	case isUnfinished && workdir.Digest(held.Claim) != b.dir.Run:
		return "an option that was absent is now empty, or the other way round", nil
	case !isUnfinished && c.Overwrite && b.isDamaged(ctx):
		return "it is damaged", nil
	}
	if held.Claim.InputFolder != b.claim.InputFolder {
		return c.changedRows(ctx, b, held)
	}
	return "", nil
}

func (b branch) isDamaged(ctx context.Context) bool {
	m, err := b.dir.Manifest(ctx)
	if err != nil {
		return true
	}
	for _, table := range b.Kind.Tables {
		if entry, written := m.Tables[table.Name]; written {
			if rows, err := table.Scan(ctx, b.dir.Location, func(any) {}); err != nil || rows != entry.Rows {
				return true
			}
		}
	}
	return false
}

// changedRows reads an input that lies elsewhere than the run's did. Two files may have one name, size and time, as those from archives often do.
func (c Config) changedRows(ctx context.Context, b branch, held workdir.Holding) (string, error) {
	var was plan
	if held.State == workdir.Finished {
		m, err := b.dir.Manifest(ctx)
		if err != nil {
			return "", err
		}
		was.Digests.Input = m.InputDigest
	} else if b.dir.Load(ctx, planKey, &was) != nil {
		return "its input lay in " + held.Claim.InputFolder, nil
	}
	var now []planned
	err := inTemporaryFolders([]branch{b}, func(elsewhere []branch) (err error) {
		now, err = c.plan(progress.Watch(ctx, nil), c.localLauncher(ctx, elsewhere), elsewhere, countRows)
		return err
	})
	if err != nil || now[0].Digests.Input == was.Digests.Input {
		return "", err
	}
	return "its input in " + held.Claim.InputFolder + " had other rows", nil
}
