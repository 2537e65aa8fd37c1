// Package endpoint asks a text classifier behind HTTP for its scores.
package endpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
)

// Limits keep a client polite. They never change an answer.
type Limits struct {
	Batch, Concurrency, Retries int
	// Rate is requests a second, retries included, or 0 for no limit.
	Rate    float64
	Timeout time.Duration
	// TokenVariable names the environment variable with the bearer token.
	TokenVariable string
}

// A Client is safe for concurrent use.
type Client struct {
	Limits
	url, token string
	format     format
	http       *retryablehttp.Client
	slots      *semaphore.Weighted
}

const (
	longestWait   = 30 * time.Second
	longestAnswer = 64 << 20
)

// New checks the settings, and asks nothing yet. api is "hf", "tei", or empty to tell by the path.
func New(address, api string, l Limits) (*Client, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return nil, fault.Invalid("it is not a valid URL")
	}
	if u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, fault.Invalid("a password or query in the URL would reach the manifest; put the token in %s", l.TokenVariable)
	}
	if api == "" && strings.HasSuffix(u.Path, "/predict") {
		api = "tei"
	}
	c := &Client{Limits: l, url: address, token: token(u, l.TokenVariable), format: formats[cmp.Or(api, "hf")], slots: semaphore.NewWeighted(int64(l.Concurrency))}
	var checks fault.Checks
	checks.Require(c.format != nil, "--http-api is %q; it must be hf or tei", api)
	checks.Require(l.Batch >= 1 && l.Concurrency >= 1 && l.Concurrency <= 1024, "--http-batch must be at least 1, and --http-concurrency from 1 to 1024")
	checks.Require(l.Timeout > 0 && l.Rate >= 0 && l.Retries >= 0, "--http-timeout, --http-rate and --http-attempts must not be negative")
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = l.Concurrency
	c.http = &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport: transport, Timeout: l.Timeout,
			// A redirect would take the token elsewhere, or turn the POST into a GET.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax: l.Retries, RetryWaitMin: 250 * time.Millisecond, RetryWaitMax: longestWait,
		Backoff: wait, CheckRetry: mayPass, ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	if l.Rate > 0 {
		limiter := rate.NewLimiter(rate.Limit(l.Rate), 1)
		// The hook runs before each attempt, and outside its time-out. It fails only with the request's context.
		c.http.RequestLogHook = func(_ retryablehttp.Logger, r *http.Request, _ int) { _ = limiter.Wait(r.Context()) }
	}
	return c, checks.Err()
}

// token gives HF_TOKEN only to Hugging Face's own hosts.
func token(u *url.URL, variable string) string {
	own := os.Getenv(variable)
	if host := u.Hostname(); u.Scheme == "https" && (strings.HasSuffix(host, ".huggingface.co") || strings.HasSuffix(host, ".huggingface.cloud")) {
		own = cmp.Or(own, os.Getenv("HF_TOKEN"))
	}
	return strings.TrimSpace(own)
}

// wait honours Retry-After on a 429 or 503, and says so if that will look like a hang.
func wait(least, most time.Duration, attempt int, r *http.Response) time.Duration {
	d := retryablehttp.DefaultBackoff(least, most, attempt, r)
	if d > most {
		progress.Notef(r.Request.Context(), "The endpoint asks for a wait of %s.", d.Round(time.Second))
	}
	return d
}

func mayPass(ctx context.Context, r *http.Response, err error) (bool, error) {
	if r != nil && r.StatusCode == http.StatusRequestTimeout {
		return ctx.Err() == nil, ctx.Err()
	}
	return retryablehttp.DefaultRetryPolicy(ctx, r, err)
}

// A refusal is the server's objection to what a request held.
type refusal struct{ error }

func (c *Client) post(ctx context.Context, body []byte) ([]byte, error) {
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.slots.Release(1)
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, c.url, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	var answer []byte
	// Reading here lets a body that stalls or breaks off be tried again too.
	request.SetResponseHandler(func(r *http.Response) (err error) {
		answer, err = io.ReadAll(io.LimitReader(r.Body, longestAnswer))
		return err
	})
	response, err := c.http.Do(request)
	if response != nil {
		defer response.Body.Close()
	}
	if err != nil {
		return nil, fmt.Errorf("the endpoint does not answer: %w", err)
	}
	if response.StatusCode == http.StatusOK {
		return answer, nil
	}
	rest, _ := io.ReadAll(io.LimitReader(response.Body, 4096))
	return nil, c.objection(response, append(answer, rest...))
}

func (c *Client) objection(r *http.Response, body []byte) error {
	err := errors.New(strings.TrimSuffix(fmt.Sprintf("the endpoint answered %d %s: %s", r.StatusCode, http.StatusText(r.StatusCode), c.quote(body)), ": "))
	switch code := r.StatusCode; {
	case code == http.StatusBadRequest, code == http.StatusRequestEntityTooLarge, code == http.StatusUnprocessableEntity:
		return refusal{err}
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return fault.Invalid("%w; put a token that it accepts in %s", err, c.TokenVariable)
	case code == http.StatusTooManyRequests:
		return fmt.Errorf("%w; lower --http-rate or --http-concurrency", err)
	case code < http.StatusInternalServerError && code != http.StatusRequestTimeout:
		return fault.Invalid("%w; check the URL", err)
	}
	return err
}

// quote is the start of a server's words, which may echo the token.
func (c *Client) quote(body []byte) string {
	s := strings.ToValidUTF8(string(body), "")
	if c.token != "" {
		s = strings.ReplaceAll(s, c.token, "[token]")
	}
	return fmt.Sprintf("%.200s", strings.Join(strings.Fields(s), " "))
}
