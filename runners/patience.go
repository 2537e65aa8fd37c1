package runners

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// longestOutage is how long a cluster may refuse what it will soon allow, or not answer.
	longestOutage  = 5 * time.Minute
	longestRequest = time.Minute
	forEver        = time.Duration(0)
)

// The pauses between requests double from the first to the longest.
var (
	firstPause   = 500 * time.Millisecond
	longestPause = 15 * time.Second
)

var errNotYet = errors.New("not yet")

// patiently repeats try until it is done or the time is up, and gives its last error.
func patiently(ctx context.Context, limit time.Duration, try func() (done bool, _ error)) error {
	pauses := &backoff.ExponentialBackOff{InitialInterval: firstPause, Multiplier: 2, MaxInterval: longestPause}
	last, err := backoff.Retry(ctx, func() (last, again error) {
		done, err := try()
		if done {
			return err, nil
		}
		return err, errNotYet
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(limit))
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return last
}
