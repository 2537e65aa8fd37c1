package workdir

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/rundir"
)

// A State is how far a run has come.
type State int

// The states.
const (
	New State = iota
	Unfinished
	Finished
)

// owned is all that a run of any command writes beside its claim. The manifest
// is first, so that a run half removed is never taken for finished.
var owned = []string{store.ManifestFile, work, "predictions", "rubbish", "cues", "paths", "transfers", "words", "perturbations", "summary"}

// Claim takes the folder for c, or finds c's own run in it. With overwrite, it
// replaces a different or finished run; an unfinished run of c is always resumed.
func (d Dir) Claim(ctx context.Context, c rundir.Claim, overwrite bool) (State, error) {
	s, err := store.At(d.Location)
	if err != nil {
		return New, err
	}
	for _, name := range owned {
		if strings.HasPrefix(filepath.ToSlash(c.InputFolder)+"/", filepath.ToSlash(s.Location())+"/"+name+"/") {
			return New, fault.Invalid("the input lies in %s, which this run would replace; choose another --output", d)
		}
	}
	var old rundir.Claim
	if err := store.ReadJSON(ctx, d.Location, store.ClaimFile, &old); absent(err) {
		if err = d.claimNew(ctx, s, c); errors.Is(err, fs.ErrExist) {
			return d.Claim(ctx, c, false) // another launch got there first
		}
		return New, err
	} else if err != nil {
		return New, err
	}
	changes := differences(old, c)
	_, err = d.Manifest(ctx)
	switch {
	case len(changes) == 0 && absent(err):
		return Unfinished, nil
	case overwrite:
		// If this is cut short, what is left must match no command.
		if err := s.Write(ctx, store.ClaimFile, store.JSON(rundir.Claim{FormatVersion: rundir.FormatVersion, Command: "--overwrite, cut short"})); err != nil {
			return New, err
		}
		if err := d.remove(ctx, owned...); err != nil {
			return New, err
		}
		return New, s.Write(ctx, store.ClaimFile, store.JSON(c))
	case len(changes) > 0:
		return New, fault.Invalid("%s holds a different run (%s); choose another --output, or replace it with --overwrite",
			d, strings.Join(changes[:min(len(changes), 4)], "; "))
	case err != nil:
		return New, err
	}
	return Finished, d.remove(ctx, work)
}

func (d Dir) claimNew(ctx context.Context, s store.Store, c rundir.Claim) error {
	files, err := s.Glob(ctx, "{"+strings.Join(owned, ",")+"}{,/**}")
	for _, f := range files {
		if !strings.HasPrefix(f.Name, store.Scratch) {
			return fault.Invalid("%s is not a run's folder, and its %s would be overwritten; choose another --output", d, f.Name)
		}
	}
	if err == nil {
		err = s.Create(ctx, store.ClaimFile, store.JSON(c))
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return fault.Invalid("cannot write to %s: %w", d, err)
	}
	return err
}

// Release gives up a claim whose input turned out to be unusable, so that the corrected command is no mismatch.
// It leaves a folder that has since been given to another run.
func (d Dir) Release(ctx context.Context) error {
	if owner, err := d.Owner(ctx); err != nil || owner != d.Run {
		return err
	}
	return d.remove(ctx, work, store.ClaimFile)
}

func differences(old, now rundir.Claim) (changes []string) {
	if old.Command != now.Command {
		return []string{"it was drivel " + old.Command}
	}
	before, after := factsOf(old), factsOf(now)
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if was, is := before[name], after[name]; was != is {
			changes = append(changes, fmt.Sprintf("%s was %s and is now %s", name, brief(was), brief(is)))
		}
	}
	return changes
}

// factsOf flattens a claim. A model counts by its digest, wherever it now lies.
func factsOf(c rundir.Claim) map[string]string {
	facts := map[string]string{"format version": fmt.Sprint(c.FormatVersion), "output format": c.OutputFormat}
	for name, value := range c.Settings {
		text, _ := json.Marshal(value) // it came from JSON, or is about to be written as JSON
		facts[name] = string(text)
	}
	for role, m := range c.Models {
		facts[role], facts[role+" precision"] = m.Digest, m.Precision
		for name, value := range m.Options {
			facts[role+" "+name] = value
		}
	}
	for _, in := range c.Inputs {
		facts["input "+in.Name] = fmt.Sprintf("%d bytes of %s", in.Size, in.Version)
	}
	for name, value := range c.Tags {
		facts["tag "+name] = fmt.Sprintf("%q", value)
	}
	return facts
}

func brief(fact string) string {
	const most = 56
	switch {
	case fact == "":
		return "absent"
	case len([]rune(fact)) > most:
		return fmt.Sprintf("%.*s…", most, fact)
	}
	return fact
}

// Owner is the Digest of the folder's claim, or empty if it has none.
func (d Dir) Owner(ctx context.Context) (string, error) {
	var c rundir.Claim
	if err := store.ReadJSON(ctx, d.Location, store.ClaimFile, &c); absent(err) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return Digest(c), nil
}

// Digest is the same for two claims if one command would resume the other's run.
func Digest(c rundir.Claim) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", c.Command, factsOf(c)))
	return fmt.Sprintf("%x", sum[:6])
}
