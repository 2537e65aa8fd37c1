package run

import (
	"context"
	"errors"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/pipelines/internal/identity"
)

// mixedKey marks saved answers that may be those of two models.
const mixedKey = "mixed"

// stopAtLateChange follows a failed look at a run's own texts. Unless the fixed texts show the same, no chunk was checked for it.
func stopAtLateChange(ctx context.Context, all []planned, w identity.Witness, cause error) error {
	change, hasChanged := errors.AsType[identity.Change](cause)
	if !hasChanged && !errors.Is(cause, identity.ErrBroken) {
		return cause
	}
	if err := w.CheckFixed(ctx); err != nil {
		return identity.StopAtChange(err)
	}
	for _, p := range all {
		if err := p.dir.Commit(ctx, mixedKey, ""); err != nil {
			return err
		}
	}
	if !hasChanged {
		return cause
	}
	return fault.Invalid("a model changed during the run: %w. That shows only on the run's own texts, so the saved answers may be of both models. "+
		"The same command asks for them all again%s", change, change.Tolerating())
}

// dropMixed starts again the branches that have such answers, unless the user tolerates the difference.
func (c Config) dropMixed(ctx context.Context, branches []branch) error {
	for _, b := range branches {
		isMixed, err := b.dir.Has(ctx, mixedKey)
		if err != nil {
			return err
		}
		if !isMixed || c.AnswerTolerance > 0 {
			continue
		}
		progress.Notef(ctx, "%s starts again, since its saved answers may be of two models.", b.Output)
		if err := b.dir.Replace(ctx, b.claim); err != nil {
			return err
		}
		if err := b.dir.ClearChunks(ctx); err != nil {
			return err
		}
	}
	return nil
}
