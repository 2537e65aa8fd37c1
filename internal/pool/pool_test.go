package pool

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
)

func TestCallersShareTheCores(t *testing.T) {
	var busy, calls atomic.Int64
	err := Spread(t.Context(), 8, 8, func(ctx context.Context, _ int) error {
		return Each(ctx, 100, func(int) error {
			defer busy.Add(-1)
			if calls.Add(1); busy.Add(1) > int64(Size()) {
				return errors.New("more work at once than cores")
			}
			runtime.Gosched()
			return nil
		})
	})
	if err != nil || calls.Load() != 800 {
		t.Errorf("%d calls, %v", calls.Load(), err)
	}
}

func TestAnErrorStopsTheRest(t *testing.T) {
	broken, calls := errors.New("broken"), 0
	err := Spread(t.Context(), 100, 1, func(context.Context, int) error { calls++; return broken })
	if !errors.Is(err, broken) || calls != 1 {
		t.Errorf("%d calls, %v", calls, err)
	}
}
