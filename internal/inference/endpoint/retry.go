package endpoint

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/drivel-go/drivel/internal/progress"
)

// A setback is a failure that may pass.
type setback struct {
	error
	// response is nil if none came.
	response *http.Response
}

func (s setback) has(statuses ...int) bool {
	return s.response != nil && slices.Contains(statuses, s.response.StatusCode)
}

func (s setback) timedOut() bool { return s.response == nil && os.IsTimeout(errors.Unwrap(s.error)) }

// broken says that the server is up, and that its own code failed.
func (s setback) broken() bool {
	return s.has(http.StatusInternalServerError, http.StatusFailedDependency)
}

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 10 * time.Second
	// briefPause is between tries on a server that is known to be up.
	briefPause = 50 * time.Millisecond
)

// askWithRetries asks until it has an answer. It tells the two reasons for a setback apart by asking about a harmless text.
// If that is answered, the fault lies in the batch, which is soon given up as a refusal. If not, there is an outage to wait out.
func (c *Client) askWithRetries(ctx context.Context, batch []Input) ([]Answer, error) {
	// A batch is halved at its second failure. One text is given up only after all its attempts.
	chances := min(2, c.Attempts)
	if len(batch) == 1 {
		chances = c.Attempts
	}
	start, attempt := time.Now(), 0
	next := &backoff.ConstantBackOff{}
	return backoff.Retry(ctx, func() ([]Answer, error) {
		attempt++
		answers, err := c.ask(ctx, batch)
		failure, mayPass := errors.AsType[setback](err)
		if !mayPass {
			return answers, backoff.Permanent(err)
		}
		if c.mayBlameText(failure, time.Since(start)) && !isHarmless(batch) && c.isUp(ctx) {
			chances--
			next.Interval = briefPause
			return nil, c.blameText(ctx, batch, failure, chances)
		}
		next.Interval, err = c.waitOut(ctx, failure, attempt)
		return nil, err
	}, backoff.WithBackOff(next), backoff.WithMaxElapsedTime(0))
}

// blameText gives a permanent error once the batch has no chances left.
func (c *Client) blameText(ctx context.Context, batch []Input, failure setback, chances int) error {
	if failure.has(http.StatusServiceUnavailable) {
		c.blamesUnavailable.Store(true)
	}
	if chances == 0 {
		return backoff.Permanent(c.giveUp(ctx, batch, failure))
	}
	if failure.timedOut() {
		progress.Notef(ctx, "A request got no answer in %s, which --http-timeout sets, though the endpoint is up. It is sent again.", c.Timeout)
	}
	return failure
}

// waitOut gives the pause before the next attempt, or a permanent error once the outage has lasted too long.
func (c *Client) waitOut(ctx context.Context, failure setback, attempt int) (time.Duration, error) {
	patience := c.patience(failure)
	if c.outage.outlasts(patience) && (attempt >= c.Attempts || patience > 0) {
		return 0, backoff.Permanent(c.outage.explain(failure))
	}
	pause := retryablehttp.DefaultBackoff(firstPause, longestPause, attempt-1, failure.response)
	if pause > max(c.outage.left(patience), c.longestAskedPause()) {
		return 0, backoff.Permanent(fmt.Errorf("%w; it asks for a wait of %s, which is more than --http-wait allows", failure.error, pause.Round(time.Second)))
	}
	c.outage.tell(ctx, failure, pause, patience)
	return pause, failure
}

// longestAskedPause is the Retry-After that is honoured even with no time left to wait.
func (c *Client) longestAskedPause() time.Duration {
	if c.Wait == 0 {
		return time.Minute
	}
	return longestPause
}

// giveUp gives a refusal, unless the batch is one more text on which the model hangs, and that is too many.
func (c *Client) giveUp(ctx context.Context, batch []Input, failure setback) error {
	if len(batch) == 1 && failure.timedOut() {
		if err := c.stalls.Stalled(ctx, batch[0].Text, "http-timeout"); err != nil {
			return err
		}
	}
	return refusal{error: failure.error}
}

// mayBlameText is false where the server says that it is busy. An overloaded one answers some requests
// and not others, so a 503 counts against a text only once one request has had nothing else for a while.
func (c *Client) mayBlameText(failure setback, failingFor time.Duration) bool {
	if failure.has(http.StatusServiceUnavailable) {
		return c.blamesUnavailable.Load() || c.Wait > 0 && failingFor >= c.Wait/5
	}
	return !failure.has(http.StatusTooManyRequests, http.StatusRequestTimeout)
}

func isHarmless(batch []Input) bool { return len(batch) == 1 && batch[0] == Harmless }

// isUp asks about a new text each time, which no cache in front of the model can answer.
func (c *Client) isUp(ctx context.Context) bool {
	_, err := c.ask(ctx, []Input{{Text: fmt.Sprintf("This is test %d.", c.probes.Add(1))}})
	return err == nil
}

// patience is how long an outage that shows itself by this failure is waited out.
func (c *Client) patience(failure setback) time.Duration {
	refused := failure.response == nil && !failure.timedOut()
	switch {
	case !c.outage.everAnswered() && (refused || failure.broken()):
		return 0 // a wrong URL is likelier than an outage
	case failure.broken():
		return c.Wait / 5
	}
	return c.Wait
}

// An outage is the time since the endpoint last answered, shared by all requests. So once it
// has outlasted the client's patience, a job that tries again does not wait that long again.
type outage struct {
	mu       sync.Mutex
	answered bool
	// start is zero while the endpoint answers.
	start, told time.Time
}

func (o *outage) everAnswered() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.answered
}

// outlasts starts an outage if there is none.
func (o *outage) outlasts(patience time.Duration) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.start.IsZero() {
		o.start = time.Now()
	}
	return time.Since(o.start) >= patience
}

func (o *outage) left(patience time.Duration) time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.start.IsZero() {
		return patience
	}
	return patience - time.Since(o.start)
}

// tell says that drivel is waiting, once that would look like a hang, and then twice a minute.
func (o *outage) tell(ctx context.Context, failure setback, pause, patience time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	waited := time.Since(o.start)
	if o.start.IsZero() || waited+pause < 2*time.Second || time.Since(o.told) < 30*time.Second {
		return
	}
	o.told = time.Now()
	switch {
	case pause > longestPause:
		progress.Notef(ctx, "The endpoint asks for a wait of %s.", pause.Round(time.Second))
	case patience > waited:
		progress.Notef(ctx, "Waiting for the endpoint, for up to %s more: %v.", (patience - waited).Round(time.Second), failure)
	default:
		progress.Notef(ctx, "Trying the endpoint again: %v.", failure)
	}
}

// end is for every answer.
func (o *outage) end(ctx context.Context) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.start.IsZero() && o.told.After(o.start) {
		progress.Notef(ctx, "The endpoint answers again, after %s.", time.Since(o.start).Round(time.Second))
	}
	o.answered = true
	o.start = time.Time{}
}

func (o *outage) explain(failure setback) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return fmt.Errorf("%w; drivel gave up after %s, and --http-wait sets how long an outage is waited out", failure.error, time.Since(o.start).Round(time.Second))
}
