package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/secret"
)

const (
	retries = 4
	// cachedWait is the wait for the Hub when the cache could answer instead.
	cachedWait = 3 * time.Second
)

var (
	errRefused = errors.New("access refused")
	// errNoEntry is the Hub's word that a revision lacks a file. Any other 404 may be a proxy's, and may pass.
	errNoEntry = fmt.Errorf("%w in that revision", fs.ErrNotExist)
	isETag     = regexp.MustCompile(`^[\w-]+$`)
	firstWait  = 250 * time.Millisecond
)

type client struct {
	environment
	http *retryablehttp.Client
	// isTokenStale says that the Hub has refused the token, which is then no longer sent.
	isTokenStale bool
}

func newClient(env environment) *client {
	c := retryablehttp.NewClient()
	c.Logger = nil
	c.RetryMax = retries
	c.RetryWaitMin = firstWait
	c.Backoff = backOff
	c.ErrorHandler = retryablehttp.PassthroughErrorHandler
	c.HTTPClient.Transport.(*http.Transport).ResponseHeaderTimeout = env.patience
	c.HTTPClient.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		// The Hub describes a large file in its redirect to the store that holds it.
		if next.Method == http.MethodHead && next.Response.Header.Get("X-Linked-Etag") != "" || len(via) > 10 {
			return http.ErrUseLastResponse
		}
		if next.URL.Host != via[0].URL.Host || !secret.MayGoTo(next.URL) {
			next.Header.Del("Authorization")
		}
		return nil
	}
	return &client{environment: env, http: c}
}

// resetsIn finds the seconds in a RateLimit header, such as "resolvers";r=0;t=55.
var resetsIn = regexp.MustCompile(`;\s*t=(\d{1,3})\b`)

// backOff waits as long as the Hub says that its rate limit lasts.
func backOff(least, most time.Duration, attempt int, r *http.Response) time.Duration {
	if r != nil && r.StatusCode == http.StatusTooManyRequests {
		if found := resetsIn.FindStringSubmatch(r.Header.Get("RateLimit")); found != nil {
			seconds, _ := strconv.Atoi(found[1]) // they are digits
			wait := time.Duration(seconds)*time.Second + least
			progress.Notef(r.Request.Context(), "The Hub limits requests, and asks for a wait of %s.", wait.Round(time.Second))
			return wait
		}
	}
	return retryablehttp.DefaultBackoff(least, most, attempt, r)
}

type fileInfo struct {
	commit, etag string
	size         int64 // 0 if unknown
}

func (c *client) head(ctx context.Context, name, revision, file string, briefly bool) (fileInfo, error) {
	if briefly {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, cachedWait)
		defer cancel()
	}
	response, err := c.do(ctx, http.MethodHead, name, revision, file, 0)
	if err != nil {
		return fileInfo{}, err
	}
	defer response.Body.Close()
	h := response.Header
	info := fileInfo{
		commit: h.Get("X-Repo-Commit"),
		etag:   strings.Trim(strings.TrimPrefix(cmp.Or(h.Get("X-Linked-Etag"), h.Get("Etag")), "W/"), `"`),
	}
	if info.size, _ = strconv.ParseInt(h.Get("X-Linked-Size"), 10, 64); response.StatusCode == http.StatusOK {
		info.size = max(0, response.ContentLength)
	}
	if !isCommit.MatchString(info.commit) || !isETag.MatchString(info.etag) {
		return info, errors.New("the server does not answer as the Hub does; check HF_ENDPOINT")
	}
	return info, nil
}

func (c *client) do(ctx context.Context, method, name, revision, file string, from int64) (*http.Response, error) {
	address := fmt.Sprintf("%s/%s/resolve/%s/%s", c.endpoint, name, url.PathEscape(revision), file)
	request, err := retryablehttp.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, errors.New("HF_ENDPOINT is not a URL")
	}
	request.Header.Set("User-Agent", "drivel")
	request.Header.Set("Accept-Encoding", "identity")
	sendsToken := c.token != "" && !c.isTokenStale && secret.MayGoTo(request.URL)
	if sendsToken {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	if from > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	response, err := c.http.Do(request)
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err // the URL may be a signed one
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s: %w", request.URL.Host, err)
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	_ = response.Body.Close()
	// The Hub refuses an expired token even for a public model. A sound one gets 403 or 404 for a model that it may not see.
	if response.StatusCode == http.StatusUnauthorized && sendsToken {
		c.isTokenStale = true
		anonymous, err := c.do(ctx, method, name, revision, file, from)
		if !errors.Is(err, errRefused) {
			progress.Notef(ctx, "The Hub refuses your token, which may have expired. %s is public, so it is fetched without.", name)
		}
		return anonymous, err
	}
	switch response.StatusCode {
	case http.StatusNotFound:
		if response.Header.Get("X-Error-Code") == "EntryNotFound" {
			return nil, fmt.Errorf("%s: %w", file, errNoEntry)
		}
		return nil, fmt.Errorf("%s: %w", file, fs.ErrNotExist)
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, errRefused
	}
	return nil, fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
}
