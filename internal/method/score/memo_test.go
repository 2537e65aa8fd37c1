package score

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
)

type counted struct {
	models.Classifier
	tokenising
	calls int
}

func (c *counted) Classify(ctx context.Context, inputs []models.Input) ([]models.Output, error) {
	c.calls += len(inputs)
	return c.Classifier.Classify(ctx, inputs)
}

func TestTextsWithTheSameTokensCostOneCallAndKeepTheirOwnCuts(t *testing.T) {
	model, err := Open(t.Context(), models.Spec{URI: fixture.Model("bert")})
	fixture.Must(t, err)
	long := strings.Repeat("a good film ", 400)
	inputs := []models.Input{
		{Text: "a good film"}, {Text: "a  good\nfilm"}, {Text: long}, {Text: long + "and more"}, {Context: "a good", Text: "film"},
	}
	want, err := model.Classify(t.Context(), inputs)
	fixture.Must(t, err)
	spy := &counted{Classifier: model, tokenising: model.(tokenising)}
	remembering := Remember(spy)
	for range 2 {
		got, err := remembering.Classify(t.Context(), inputs)
		fixture.Must(t, err)
		if diff := cmp.Diff(want, got); diff != "" || spy.calls != 3 {
			t.Errorf("after %d calls: %s", spy.calls, diff)
		}
	}
}

// A stalling model waits in its first call, until that is cancelled.
type stalling struct {
	modeltest.Classifier
	entered chan struct{}
	calls   atomic.Int64
}

func (s *stalling) Classify(ctx context.Context, inputs []models.Input) ([]models.Output, error) {
	switch s.calls.Add(1) {
	case 1:
		s.entered <- struct{}{}
		<-ctx.Done()
	case 2:
		s.entered <- struct{}{}
	}
	return s.Classifier.Classify(ctx, inputs)
}

func TestOneCallersCancellationIsNotAnothers(t *testing.T) {
	model := &stalling{entered: make(chan struct{})}
	remembering := Remember(model)
	ask := func(ctx context.Context) <-chan error {
		ended := make(chan error)
		go func() {
			_, err := remembering.Classify(ctx, []models.Input{{Text: "a good film"}})
			ended <- err
		}()
		<-model.entered
		return ended
	}
	ctx, cancel := context.WithCancel(t.Context())
	first, second := ask(ctx), ask(t.Context())
	cancel()
	if a, b := <-first, <-second; !errors.Is(a, context.Canceled) || b != nil {
		t.Errorf("they got %v and %v", a, b)
	}
}
