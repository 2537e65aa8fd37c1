package identity

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/io/rundir"
)

// isOpaque is true of a classifier whose answers neither its files nor its back end vouch for.
func (m Model) isOpaque() bool {
	isVouchedFor := m.Spec.Revision != "" && m.Profile.Reproducible
	return m.Labels != nil && !isVouchedFor && (!hasFiles(m.Spec) || m.Spec.PythonFile() != "")
}

// An Examiner asks each classifier of a command what it is, once.
type Examiner struct {
	Tolerance float64
	byDigest  map[string]Witness
}

// Witnesses has one for each opaque classifier among a task's models.
func (e *Examiner) Witnesses(ctx context.Context, all map[string]Model) (witnesses []Witness, err error) {
	if e.byDigest == nil {
		e.byDigest = map[string]Witness{}
	}
	for _, role := range slices.Sorted(maps.Keys(all)) {
		m := all[role]
		if !m.isOpaque() || role == ScoutRole {
			continue
		}
		key := fmt.Sprint(m.Spec.Digest, m.Spec.Options)
		w, isKnown := e.byDigest[key]
		if !isKnown {
			if w, err = Examine(ctx, m.Spec); err != nil {
				return nil, err
			}
			e.byDigest[key] = w
		}
		w.Role = role
		w.Spec = m.Spec
		w.Tolerance = e.Tolerance
		witnesses = append(witnesses, w)
	}
	return witnesses, nil
}

// AnswersOf are as a claim has them.
func AnswersOf(witnesses []Witness) map[string][]rundir.Answer {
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

// CheckUnchanged fails if a classifier no longer answers the fixed texts as it did. What it has answered since must not be kept.
func CheckUnchanged(ctx context.Context, witnesses []Witness) error {
	for _, w := range witnesses {
		if err := w.CheckFixed(ctx); err != nil {
			return StopAtChange(err)
		}
	}
	return nil
}

// StopAtChange gives a Change the words for one that is seen during a run.
func StopAtChange(err error) error {
	if change, is := errors.AsType[Change](err); is {
		return fault.Invalid("a model changed during the run: %w. %s", change, change.WayOn())
	}
	return err
}
