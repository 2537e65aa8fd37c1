// Package stalls stops a run whose model hangs on so many texts that waiting for each would take hours.
package stalls

import (
	"context"
	"sync"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
)

// It takes most time-outs within so many texts to stop a run. Rarer ones only make error rows.
const (
	most   = 5
	within = 2000
)

// A Watch follows one model. Its zero value is ready, and it is safe for concurrent use.
type Watch struct {
	mu       sync.Mutex
	answered int
	// recent has answered as it was at each of the last time-outs.
	recent []int
}

// Answered counts texts that did not hang.
func (w *Watch) Answered(texts int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.answered += texts
}

// Stalled tells of a text that is given up because it got no answer in the time that a flag sets. It is an error if that is one too many.
func (w *Watch) Stalled(ctx context.Context, text, flag string) error {
	progress.Notef(ctx, "The model hangs on %.80q, which so gets no answer.", text)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.recent = append(w.recent, w.answered)
	w.recent = w.recent[max(0, len(w.recent)-most):]
	if len(w.recent) < most || w.answered-w.recent[0] > within {
		return nil
	}
	return fault.Invalid("the model hung on %d texts within a short stretch, the last of them %.80q; have it answer or refuse such texts, or raise --%s, and run the command again", most, text, flag)
}
