package models

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// echo answers a number with itself, a second after it is asked.
type echo struct {
	mu    sync.Mutex
	sizes []int
}

func (*echo) Labels() []string { return []string{"number"} }
func (*echo) Profile() Profile { return Profile{Batch: 100} }

func (e *echo) Classify(ctx context.Context, inputs []Input) (outputs []Output, _ error) {
	e.mu.Lock()
	e.sizes = append(e.sizes, len(inputs))
	e.mu.Unlock()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(time.Second):
	}
	for _, in := range inputs {
		number, err := strconv.Atoi(in.Text)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, Output{Logits: []float32{float32(number)}})
	}
	return outputs, nil
}

func askEcho(ctx context.Context, model Classifier, first, count int) error {
	var inputs []Input
	for i := range count {
		inputs = append(inputs, Input{Text: strconv.Itoa(first + i)})
	}
	outputs, err := model.Classify(ctx, inputs)
	for i := 0; err == nil && i < count; i++ {
		if outputs[i].Logits[0] != float32(first+i) {
			return errors.New("an answer is another's")
		}
	}
	return err
}

func TestCallsAreJoinedAndCut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		backEnd := new(echo)
		model := inBatches(backEnd)
		var callers sync.WaitGroup
		for i := range 60 {
			callers.Go(func() {
				if err := askEcho(t.Context(), model, 1000*i, 3+247*(i/59)); err != nil {
					t.Error(err)
				}
			})
		}
		callers.Wait()
		var total int
		for _, size := range backEnd.sizes {
			total += min(size, 100)
		}
		if len(backEnd.sizes) > 6 || total != 59*3+250 {
			t.Errorf("the calls had %d texts", backEnd.sizes)
		}
	})
}

func TestACallerThatGivesUpFailsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		model := inBatches(new(echo))
		var callers sync.WaitGroup
		for i := range 20 {
			callers.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*300*time.Millisecond+time.Duration(i%2)*time.Hour)
				defer cancel()
				if err := askEcho(ctx, model, 1000*i, 30); err != nil && ctx.Err() == nil {
					t.Error(err)
				}
			})
		}
		callers.Wait()
		if _, err := model.Classify(t.Context(), []Input{{Text: "no number"}}); err == nil {
			t.Error("a failure was lost")
		}
	})
}
