package models

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// batched gives a classifier calls of the size that its Profile asks for. A search makes many small ones at once.
// It has no goroutine of its own: whichever caller finds the model free makes a call for all who wait.
type batched struct {
	Classifier
	size int

	mu      sync.Mutex
	waiting []*question
	running int
	// ended is closed, and replaced, when a call ends.
	ended chan struct{}
}

// A question is one input. Its other fields are guarded by mu.
type question struct {
	Input
	Output
	isAnswered bool
	failure    error
}

func inBatches(c Classifier) Classifier {
	size := ProfileOf(c).Batch
	if size <= 0 {
		return c
	}
	return &batched{Classifier: c, size: size, ended: make(chan struct{})}
}

func (b *batched) Classify(ctx context.Context, inputs []Input) ([]Output, error) {
	own := make([]*question, len(inputs))
	for i, in := range inputs {
		own[i] = &question{Input: in}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = append(b.waiting, own...)
	outputs := make([]Output, len(inputs))
	for i, q := range own {
		for !q.isAnswered && ctx.Err() == nil {
			b.serveOrWait(ctx)
		}
		if !q.isAnswered || q.failure != nil {
			b.withdraw(own)
			return nil, errors.Join(q.failure, ctx.Err())
		}
		outputs[i] = q.Output
	}
	return outputs, nil
}

func (b *batched) withdraw(own []*question) {
	for _, q := range own {
		q.isAnswered = true
	}
	b.waiting = slices.DeleteFunc(b.waiting, func(q *question) bool { return q.isAnswered })
}

// serveOrWait lets go of mu meanwhile.
func (b *batched) serveOrWait(ctx context.Context) {
	if len(b.waiting) > 0 && b.running == 0 || len(b.waiting) >= b.size && b.running == 1 {
		b.serve(ctx)
		return
	}
	ended := b.ended
	b.mu.Unlock()
	defer b.mu.Lock()
	select {
	case <-ended:
	case <-ctx.Done():
	}
}

func (b *batched) serve(ctx context.Context) {
	batch := slices.Clone(b.waiting[:min(len(b.waiting), b.size)])
	b.waiting = b.waiting[len(batch):]
	var outputs []Output
	err := errors.New("the model panicked")
	b.running++
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		b.running--
		b.deliver(batch, outputs, err, ctx.Err() != nil)
	}()
	inputs := make([]Input, len(batch))
	for i, q := range batch {
		inputs[i] = q.Input
	}
	outputs, err = b.Classifier.Classify(ctx, inputs)
}

// deliver puts a batch back if it failed only because its caller gave up.
func (b *batched) deliver(batch []*question, outputs []Output, err error, wasCancelled bool) {
	close(b.ended)
	b.ended = make(chan struct{})
	if err != nil && wasCancelled {
		b.waiting = append(batch, b.waiting...)
		return
	}
	for i, q := range batch {
		if q.isAnswered, q.failure = true, err; err == nil {
			q.Output = outputs[i]
		}
	}
}
