package workdir

import (
	"context"
	"errors"
	"io/fs"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/rundir"
)

// A State is what a folder holds, as seen by one command.
type State int

// The states.
const (
	// Unclaimed holds no run.
	Unclaimed State = iota
	// Unfinished and Finished hold that command's own run.
	Unfinished
	Finished
	// Different holds any other run.
	Different
)

// A Holding is what Inspect found.
type Holding struct {
	State State
	Claim rundir.Claim
	// Changes say how a Different run differs.
	Changes []string
	// HasOtherModel says that it does so only in its model's answers. WayOn, if set, is how it can still be finished.
	HasOtherModel bool
	WayOn         string
}

// Inspect compares the folder's run, if it has one, with a claim. It writes nothing.
func (d Dir) Inspect(ctx context.Context, c rundir.Claim) (Holding, error) {
	stored, err := d.StoredClaim(ctx)
	if stored == nil {
		return Holding{}, err
	}
	if changes := differences(*stored, c); len(changes) > 0 {
		return Holding{State: Different, Claim: *stored, Changes: changes}, nil
	}
	_, err = store.Read(ctx, d.Location, store.ManifestFile)
	if absent(err) {
		return Holding{State: Unfinished, Claim: *stored}, nil
	}
	return Holding{State: Finished, Claim: *stored}, err
}

// StoredClaim is nil if the folder has none.
func (d Dir) StoredClaim(ctx context.Context) (*rundir.Claim, error) {
	c := new(rundir.Claim)
	err := store.ReadJSON(ctx, d.Location, store.ClaimFile, c)
	if absent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Owner is the Digest of the folder's claim, or empty if it has none.
func (d Dir) Owner(ctx context.Context) (string, error) {
	c, err := d.StoredClaim(ctx)
	if c == nil {
		return "", err
	}
	return Digest(*c), nil
}

// Take claims a folder that holds no run. It gives fs.ErrExist if another launch got there first.
func (d Dir) Take(ctx context.Context, c rundir.Claim) error {
	s, err := store.At(d.Location)
	if err != nil {
		return err
	}
	err = s.Create(ctx, store.ClaimFile, store.JSON(c))
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return fault.Invalid("cannot write to %s: %w", d, err)
	}
	return err
}

// A demolition is the claim while a run is being removed. It matches no command, and lists the parts that are to go.
type demolition struct {
	rundir.Claim
	Files []string `json:"files"`
}

// Replace removes the folder's run, and claims it for this one, whose chunks stay. If that is cut short, it can be done again.
func (d Dir) Replace(ctx context.Context, c rundir.Claim) error {
	folder, err := ownership.Open(ctx, d.Location)
	if err != nil {
		return err
	}
	parts, err := folder.Parts(ctx)
	if err != nil {
		return err
	}
	meanwhile := demolition{rundir.Claim{FormatVersion: rundir.FormatVersion, Command: "--overwrite, cut short"}, parts}
	if err := folder.Replace(ctx, store.ClaimFile, store.JSON(meanwhile)); err != nil {
		return err
	}
	// The manifest goes first, so that a run half removed is never taken for finished.
	// The chunks go before the parts, since a worker of the old run writes no part once they are gone.
	if err := folder.Remove(ctx, store.ManifestFile); err != nil {
		return err
	}
	if err := folder.RemoveWork(ctx, d.chunks()); err != nil {
		return err
	}
	if err := folder.Remove(ctx, parts...); err != nil {
		return err
	}
	return folder.Replace(ctx, store.ClaimFile, store.JSON(c))
}

// Release gives up a claim whose input turned out to be unusable, so that the corrected command is no mismatch.
// It leaves a folder that has since been given to another run.
func (d Dir) Release(ctx context.Context) error {
	if owner, err := d.Owner(ctx); err != nil || owner != d.Run {
		return err
	}
	folder, err := ownership.Open(ctx, d.Location)
	if err != nil {
		return err
	}
	parts, err := folder.Parts(ctx)
	if err != nil {
		return err
	}
	if err := folder.RemoveWork(ctx); err != nil {
		return err
	}
	return folder.Remove(ctx, append(parts, store.ClaimFile)...)
}
