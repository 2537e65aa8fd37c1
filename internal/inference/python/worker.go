package python

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/drivel-go/drivel/internal/inference/stalls"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/sent"
)

// A worker keeps one process alive.
type worker struct {
	config Config
	// process is nil until there is work, and after a breakdown.
	process *process
	// batch is how many texts it sends at once.
	batch int
	*health
	// caller is the context of a call that is being served, in which texts are counted and news is told.
	caller context.Context
}

// health is what a pool's workers know of their model.
type health struct {
	// harmless is the longest input that it has answered, or nil. A model that is short of memory fails on that first.
	harmless atomic.Pointer[Input]
	stalls   stalls.Watch
}

func (h *health) noteAnswered(batch []Input) {
	for _, in := range batch {
		if known := h.harmless.Load(); known == nil || len(in.Text) > len(known.Text) {
			h.harmless.Store(&in)
		}
	}
}

func (w *worker) serve(life context.Context, q *queue) {
	for life.Err() == nil {
		var calls []*call
		var inputs []Input
		for _, c := range q.next(life, w.batch) {
			switch {
			case c.ctx.Err() != nil:
			case c.mostWords > 0:
				c.done <- w.listWords(life, c)
			default:
				w.caller = c.ctx
				calls = append(calls, c)
				inputs = append(inputs, c.inputs...)
			}
		}
		answers, err := w.scoreAll(life, inputs)
		for _, c := range calls {
			if err == nil {
				c.answers = answers[:len(c.inputs)]
				answers = answers[len(c.inputs):]
			}
			c.done <- err
		}
	}
	if w.process != nil {
		w.process.kill()
	}
}

func (w *worker) scoreAll(ctx context.Context, inputs []Input) (all []Answer, _ error) {
	for len(all) < len(inputs) {
		batch := inputs[len(all):min(len(inputs), len(all)+w.batch)]
		answers, err := w.isolate(ctx, batch)
		if err != nil {
			return nil, err
		}
		all = append(all, answers...)
	}
	return all, nil
}

// isolate looks for the texts at fault in a batch that fails. It halves one that raised. Each crash or hang costs a restart, so those go one by one.
func (w *worker) isolate(ctx context.Context, batch []Input) (all []Answer, _ error) {
	answers, err := w.try(ctx, batch)
	failure, hasFailed := errors.AsType[breakdown](err)
	switch {
	case !hasFailed:
		return answers, err
	case len(batch) == 1:
		return w.blame(ctx, batch[0], failure)
	}
	size := 1
	if failure.raised {
		size = (len(batch) + 1) / 2
	} else {
		progress.Notef(w.caller, "%s. It is restarted, and asked about those %d texts one by one.", failure.what, len(batch))
	}
	for part := range slices.Chunk(batch, size) {
		answers, err := w.isolate(ctx, part)
		if err != nil {
			return nil, err
		}
		all = append(all, answers...)
	}
	return all, nil
}

// blame follows the failure of one text. That is the text's own fault only if the model can answer another.
func (w *worker) blame(ctx context.Context, in Input, failure breakdown) ([]Answer, error) {
	if failure.hung {
		if err := w.stalls.Stalled(w.caller, in.Text, "python-timeout"); err != nil {
			return nil, err
		}
	}
	if harmless := w.harmless.Load(); harmless != nil {
		if err := w.mend(ctx, *harmless); err != nil {
			return nil, err
		}
		// A hang takes too long to try again.
		if !failure.hung {
			answers, err := w.try(ctx, []Input{in})
			if !errors.As(err, &failure) {
				return answers, err
			}
		}
	}
	return []Answer{{Error: failure.what, Traceback: failure.traceback()}}, nil
}

// mend leaves a process that answers a harmless input. It restarts one that does not.
func (w *worker) mend(ctx context.Context, harmless Input) error {
	_, err := w.try(ctx, []Input{harmless})
	if failure, hasFailed := errors.AsType[breakdown](err); hasFailed && w.process != nil && w.config.Socket == "" {
		progress.Notef(w.caller, "The model fails on a text that it answered before (%s), so Python is restarted.", failure.what)
		w.process.kill()
		w.process = nil
		_, err = w.try(ctx, []Input{harmless})
	}
	if _, hasFailed := errors.AsType[breakdown](err); hasFailed {
		return fmt.Errorf("the model fails on any text, or on one that it answered before: %w", err)
	}
	return err
}

// try makes one attempt, in a new process if the last one ended.
func (w *worker) try(ctx context.Context, batch []Input) (answers []Answer, err error) {
	if err := w.revive(ctx); err != nil {
		return nil, err
	}
	sent.To(w.caller).Add(w.config.URI, len(batch))
	began := time.Now()
	answers, err = w.process.score(ctx, batch, w.config.Timeout)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		w.process = nil
		return nil, err
	case answers[0].Error != "":
		return nil, breakdown{what: answers[0].Error, raised: true, lastWords: answers[0].Traceback}
	}
	w.noteAnswered(batch)
	w.stalls.Answered(len(batch))
	w.pace(len(batch), time.Since(began))
	return answers, nil
}

func (w *worker) listWords(ctx context.Context, c *call) error {
	if err := w.revive(ctx); err != nil {
		return err
	}
	err := w.process.exchange(ctx, map[string]int{"words": c.mostWords}, &c.words, w.config.Timeout)
	if err != nil {
		w.process = nil
	}
	return err
}

// revive starts a process, unless there is one.
func (w *worker) revive(ctx context.Context) (err error) {
	if w.process != nil {
		return nil
	}
	if err := w.config.Unchanged(); err != nil {
		return err
	}
	w.process, _, err = start(ctx, w.config)
	return err
}

// pace keeps batches so short that a slow model is not taken for a hung one.
func (w *worker) pace(texts int, took time.Duration) {
	// Even with no time limit, an interrupt has to wait for the batch.
	limit := w.config.Timeout
	if w.config.Socket != "" {
		limit = time.Minute
	}
	switch {
	case took > limit/10:
		w.batch = max(1, texts/2)
	case took < limit/40 && texts == w.batch:
		w.batch = min(MostBatch, 2*texts)
	}
}
