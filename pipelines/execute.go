package pipelines

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/workdir"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/runners"
)

// execute claims the folder and plans the run, then has work compute and publish it.
func (r *run) execute(ctx context.Context, work func() error) (*Result, error) {
	r.dir.Run = workdir.Digest(r.manifest.Claim)
	if err := r.checkRunner(ctx); err != nil {
		return nil, err
	}
	if r.DryRun {
		if err := r.rehearse(ctx); err != nil {
			return nil, err
		}
		r.announce(ctx)
		result := &Result{Estimate: &r.estimate, DataflowJob: r.dataflowJob}
		if r.Output != "" && r.overtaken(ctx) {
			progress.Notef(ctx, "%s already holds this run, finished.", r.Output)
			result.Manifest, _ = r.dir.Manifest(ctx) // it has just been read
		}
		return result, nil
	}
	state, err := r.claim(ctx)
	if err != nil {
		return nil, err
	}
	if state == workdir.Finished {
		progress.Notef(ctx, "%s already holds this run, finished. --overwrite would run it again.", r.Output)
		m, err := r.dir.Manifest(ctx)
		return &Result{Manifest: m}, err
	}
	if err = r.plan(ctx, r.dir, true); errors.Is(err, ErrInvalid) && !r.hasResults(ctx) && !r.overtaken(ctx) {
		return nil, errors.Join(err, r.dir.Release(ctx))
	} else if err == nil {
		r.manifest.RunID = r.id()
		err = work()
	}
	if err == nil || r.overtaken(ctx) {
		err = r.dir.Finish(ctx, &r.manifest)
	}
	// Two launches that end together trip over each other's clearing up. The later one completes it.
	if err != nil && !r.overtaken(ctx) {
		return nil, err
	}
	m, err := r.dir.Manifest(ctx)
	return &Result{Estimate: &r.estimate, Manifest: m}, err
}

func (r *run) claim(ctx context.Context) (workdir.State, error) {
	state, err := r.dir.Claim(ctx, r.manifest.Claim, false)
	if !r.Overwrite || err == nil && state != workdir.Finished || err != nil && !errors.Is(err, ErrInvalid) {
		return state, err
	}
	// The old run goes only once the new one's input is known to be good, or,
	// where that may be too much to read here, once the old one's jobs have ended.
	if r.Runner.Remote() {
		err = runners.CancelAll(ctx, r.jobPrefix(), r.Runner)
	} else {
		err = r.rehearse(ctx)
	}
	if err != nil {
		return state, err
	}
	return r.dir.Claim(ctx, r.manifest.Claim, true)
}

func (r *run) hasResults(ctx context.Context) bool {
	keys, err := r.dir.Committed(ctx, results+"**")
	return err != nil || len(keys) > 0
}

// rehearse plans the run in a temporary folder, on this machine.
func (r *run) rehearse(ctx context.Context) error {
	temp, err := os.MkdirTemp("", "drivel-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	r.rehearsing = true
	defer func() { r.rehearsing = false }()
	return r.plan(ctx, workdir.Dir{Location: temp}, r.DryRun && r.prepare != nil)
}

// id digests what decides the results. Where files lie, tags and the output format do not.
func (r *run) id() string {
	h, m := sha256.New(), r.manifest
	pinned := map[string]models.Spec{}
	for role, spec := range m.Models {
		spec.URI, spec.HTTP = "", models.HTTPLimits{}
		pinned[role] = spec
	}
	_ = json.NewEncoder(h).Encode([]any{m.Command, m.InputDigest, pinned, m.Settings}) // the claim has encoded them before
	return fmt.Sprintf("%x", h.Sum(nil)[:8])
}
