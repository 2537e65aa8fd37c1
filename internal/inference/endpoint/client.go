// Package endpoint asks a text classifier behind HTTP for its scores.
package endpoint

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/stalls"
	"github.com/drivel-go/drivel/internal/secret"
	"github.com/drivel-go/drivel/internal/sent"
)

// Limits keep a client polite. They never change an answer.
type Limits struct {
	Batch, Concurrency int
	// A request that fails is sent Attempts times or, while the endpoint is down, for as long as Wait.
	Attempts int
	Wait     time.Duration
	// Rate is requests a second, retries included, or 0 for no limit.
	Rate    float64
	Timeout time.Duration
	// Token is the bearer token. If it is empty, that is in the environment variable named TokenVariable.
	Token, TokenVariable string
	// TokenHost, if set, is the only host that gets that token.
	TokenHost string
	// URI is what the texts are counted under.
	URI string
}

// A Client is safe for concurrent use.
type Client struct {
	Limits
	// API may be changed until the client is in concurrent use.
	API        API
	url, token string
	// isAzure says that the token goes in the header api-key.
	isAzure bool
	http    *http.Client
	pace    *rate.Limiter
	outage  outage
	stalls  stalls.Watch
	probes  atomic.Int64
	// blamesUnavailable is set once this server has been seen to answer 503 for a text, and not for its load.
	blamesUnavailable atomic.Bool
	slots             *semaphore.Weighted
}

const longestAnswer = 64 << 20

// New checks the settings, and asks nothing yet.
func New(address string, api API, l Limits) (*Client, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return nil, fault.Invalid("it is not a valid URL")
	}
	if u.User != nil || u.RawQuery != "" && !secret.IsAPIVersion(u.RawQuery) || u.Fragment != "" {
		return nil, fault.Invalid("a password or query in the URL would reach the manifest; put the token in %s", l.TokenVariable)
	}
	c := &Client{Limits: l, url: address, token: l.tokenFor(u), API: api, slots: semaphore.NewWeighted(int64(l.Concurrency))}
	// Its other kind of token, from Microsoft Entra, is a JWT and a bearer token.
	c.isAzure = (u.RawQuery != "" || strings.HasPrefix(u.Path, "/openai/deployments/")) && !strings.HasPrefix(c.token, "eyJ")
	var checks fault.Checks
	checks.Require(c.token == "" || secret.MayGoTo(u), "the token in %s would cross the network in the clear; give an https:// URL, or a tunnel on localhost, or no token", c.tokenPlace())
	checks.RequireFlag("http-batch", l.Batch >= 1 && l.Concurrency >= 1 && l.Concurrency <= 1024, "must be at least 1, and --http-concurrency from 1 to 1024")
	checks.Require(l.Timeout > 0 && l.Rate >= 0 && l.Attempts >= 1 && l.Wait >= 0, "--http-timeout, --http-rate, --http-wait and --http-attempts must not be negative")
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = l.Concurrency
	c.http = &http.Client{
		Transport: transport, Timeout: l.Timeout,
		// A redirect would take the token elsewhere, or turn the POST into a GET.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	c.pace = paceOf(address, l.Rate)
	return c, checks.Err()
}

// paces holds a *rate.Limiter for each address and rate, since an audit may read one endpoint's answers in several ways.
var paces sync.Map

func paceOf(address string, perSecond float64) *rate.Limiter {
	if perSecond <= 0 {
		return rate.NewLimiter(rate.Inf, 1)
	}
	pace, _ := paces.LoadOrStore(fmt.Sprint(address, " ", perSecond), rate.NewLimiter(rate.Limit(perSecond), 1))
	return pace.(*rate.Limiter)
}

// tokenPlace says where the token comes from.
func (c *Client) tokenPlace() string {
	if c.Token != "" {
		return "the file or secret that was named"
	}
	return c.TokenVariable
}

// tokenFor gives HF_TOKEN only to Hugging Face's own hosts, and OPENAI_API_KEY only to OpenAI's.
func (l Limits) tokenFor(u *url.URL) string {
	var own string
	if l.TokenHost == "" || IsAt(u, l.TokenHost) {
		own = cmp.Or(l.Token, os.Getenv(l.TokenVariable))
	}
	if host := u.Hostname(); u.Scheme == "https" && (strings.HasSuffix(host, ".huggingface.co") || strings.HasSuffix(host, ".huggingface.cloud")) {
		own = cmp.Or(own, os.Getenv("HF_TOKEN"))
	}
	if u.Scheme == "https" && u.Hostname() == "api.openai.com" {
		own = cmp.Or(own, os.Getenv("OPENAI_API_KEY"))
	}
	return strings.TrimSpace(own)
}

// IsAt reports whether a URL has a host, with the same port if it names one.
func IsAt(u *url.URL, host string) bool { return strings.EqualFold(u.Host, host) }

// A refusal is the server's objection to what a request held.
type refusal struct {
	error
	// body is all that the server said. It may echo a token, so it is never shown.
	body []byte
}

func (r refusal) Unwrap() error { return r.error }

// post makes one attempt.
func (c *Client) post(ctx context.Context, body []byte, texts int) ([]byte, error) {
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.slots.Release(1)
	if err := c.pace.Wait(ctx); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	switch {
	case c.token == "":
	case c.isAzure:
		request.Header.Set("Api-Key", c.token)
	default:
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	// A request that is refused a connection has reached no model.
	wrote := func(httptrace.WroteRequestInfo) { sent.To(ctx).Add(c.URI, texts) }
	response, err := c.http.Do(request.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: wrote})))
	if err != nil {
		return nil, noAnswer(ctx, err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, longestAnswer))
	if response.StatusCode != http.StatusOK {
		return nil, c.objection(response, answer)
	} else if err != nil {
		return nil, noAnswer(ctx, err)
	}
	return answer, nil
}

// noAnswer is a setback, unless it is one that never passes, such as a bad certificate.
func noAnswer(ctx context.Context, cause error) error {
	err := fmt.Errorf("the endpoint does not answer: %w", cause)
	if mayPass, _ := retryablehttp.DefaultRetryPolicy(ctx, nil, cause); mayPass {
		return setback{error: err}
	}
	return err
}

func (c *Client) objection(r *http.Response, body []byte) error {
	err := errors.New(strings.TrimSuffix(fmt.Sprintf("the endpoint answered %d %s: %s", r.StatusCode, http.StatusText(r.StatusCode), c.quote(body)), ": "))
	switch code := r.StatusCode; {
	case code == http.StatusBadRequest, code == http.StatusRequestEntityTooLarge, code == http.StatusUnprocessableEntity:
		return refusal{err, body}
	// OpenAI gives 429 for these two as well, and no wait cures either.
	case code == http.StatusTooManyRequests && bytes.Contains(body, []byte("insufficient_quota")):
		return fault.Invalid("%w; the account is out of credit, so add some and run the same command again", err)
	case code == http.StatusTooManyRequests && bytes.Contains(bytes.ToLower(body), []byte("request too large")):
		return refusal{err, body}
	// A firewall may forbid one text, and a service that is being deployed may not be found.
	case code == http.StatusForbidden:
		return refusal{fault.Invalid("%w; if that is for every text, put a token that it accepts in %s", err, c.tokenPlace()), body}
	case code == http.StatusNotFound && c.outage.everAnswered():
		return setback{err, r}
	case code == http.StatusUnauthorized:
		return fault.Invalid("%w; put a token that it accepts in %s", err, c.tokenPlace())
	case code == http.StatusTooManyRequests:
		return setback{fmt.Errorf("%w; lower --http-rate or --http-concurrency", err), r}
	// Text Embeddings Inference answers 424 when its model fails.
	case code == http.StatusRequestTimeout, code == http.StatusFailedDependency:
		return setback{err, r}
	case code < http.StatusInternalServerError, code == http.StatusNotImplemented:
		return fault.Invalid("%w; check the URL, and any --http-model", err)
	}
	return setback{err, r}
}

// quote is the start of a server's words, which may echo the token.
func (c *Client) quote(body []byte) string {
	s := strings.ToValidUTF8(string(body), "")
	if c.token != "" {
		s = strings.ReplaceAll(s, c.token, "[token]")
	}
	return fmt.Sprintf("%.200s", strings.Join(strings.Fields(s), " "))
}
