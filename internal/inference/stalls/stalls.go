// Package stalls stops a run whose model hangs on so many texts that waiting for each would take hours.
package stalls

import (
	"context"
	"sync"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
)

// A run stops at tooMany time-outs within a stretch of so many answered texts. Rarer ones only make error rows.
const (
	tooMany = 5
	stretch = 2000
)

// A Watch follows one model. Its zero value is ready, and it is safe for concurrent use.
type Watch struct {
	mu       sync.Mutex
	answered int
	// answeredAt is how many texts had been answered at each of the last time-outs.
	answeredAt []int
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
	w.answeredAt = append(w.answeredAt, w.answered)
	w.answeredAt = w.answeredAt[max(0, len(w.answeredAt)-tooMany):]
	if len(w.answeredAt) < tooMany || w.answered-w.answeredAt[0] > stretch {
		return nil
	}
	return fault.Invalid("the model hung on %d texts within a short stretch, the last of them %.80q; have it answer or refuse such texts, or raise --%s, and run the command again", tooMany, text, flag)
}
