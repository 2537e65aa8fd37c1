// Package pool holds the process's only CPU semaphore. However many DoFns a
// runner starts, heavy work runs on at most GOMAXPROCS goroutines.
package pool

import (
	"context"
	"os"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

var (
	size  = runtime.GOMAXPROCS(0)
	cores = semaphore.NewWeighted(int64(size))
)

// Size is the number of cores in the pool.
func Size() int { return size }

// Spare gives Go so many threads beyond the pool's cores, unless GOMAXPROCS is set. Prism busy-waits at the end of each stage, and
// with no thread to spare that holds up what it waits for. A job of many short stages gains, and a long plain one loses a tenth of its speed.
func Spare(threads int) {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), size+threads))
	}
}

// Each calls work for 0 to n-1, each call holding one core, and stops at the
// first error. work must not call Each.
func Each(ctx context.Context, n int, work func(i int) error) error {
	return Spread(ctx, n, size, func(ctx context.Context, i int) error {
		if err := cores.Acquire(ctx, 1); err != nil {
			return err
		}
		defer cores.Release(1)
		return work(i)
	})
}

// Spread calls work for 0 to n-1 on up to width goroutines and stops at the
// first error. It holds no core: it is for work that mostly waits on Each.
func Spread(ctx context.Context, n, width int, work func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(n, width) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := work(ctx, i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// Loop is Spread over all cores, for work that is brief and cannot fail.
func Loop(n int, work func(i int)) {
	_ = Spread(context.Background(), n, size, func(_ context.Context, i int) error {
		work(i)
		return nil
	})
}
