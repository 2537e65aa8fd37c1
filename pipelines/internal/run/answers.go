package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// isOpaque is true of a classifier whose answers neither its files nor its back end vouch for.
func (m Model) isOpaque() bool {
	isVouchedFor := m.Spec.Revision != "" && m.Profile.Reproducible
	return m.Labels != nil && !isVouchedFor && (!hasFiles(m.Spec) || m.Spec.PythonFile() != "")
}

// An examiner asks each classifier of a command what it is, once.
type examiner struct {
	tolerance float64
	byDigest  map[string]identity.Witness
}

// witnesses has one for each opaque classifier among a task's models.
func (e examiner) witnesses(ctx context.Context, all map[string]Model) (witnesses []identity.Witness, err error) {
	for _, role := range slices.Sorted(maps.Keys(all)) {
		m := all[role]
		if !m.isOpaque() || role == ScoutRole {
			continue
		}
		key := fmt.Sprint(m.Spec.Digest, m.Spec.Options)
		w, isKnown := e.byDigest[key]
		if !isKnown {
			if w, err = identity.Examine(ctx, m.Spec); err != nil {
				return nil, err
			}
			e.byDigest[key] = w
		}
		w.Role = role
		w.Spec = m.Spec
		w.Tolerance = e.tolerance
		witnesses = append(witnesses, w)
	}
	return witnesses, nil
}

// answersOf are as a claim has them.
func answersOf(witnesses []identity.Witness) map[string][]rundir.Answer {
	answers := map[string][]rundir.Answer{}
	for _, w := range witnesses {
		if w.Fixed != nil {
			answers[w.Role] = w.Fixed
		}
	}
	if len(answers) == 0 {
		return nil // As a stored claim has it, since the run's id is made of the claim.
	}
	return answers
}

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

// CheckUnchanged fails if a classifier no longer answers the fixed texts as it did. What it has answered since must not be kept.
func CheckUnchanged(ctx context.Context, witnesses []identity.Witness) error {
	for _, w := range witnesses {
		if err := w.CheckFixed(ctx); err != nil {
			return stopAtChange(err)
		}
	}
	return nil
}

func stopAtChange(err error) error {
	if change, is := errors.AsType[identity.Change](err); is {
		return fault.Invalid("a model changed during the run: %w. %s", change, change.WayOn())
	}
	return err
}
