package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/endpoint"
	"github.com/drivel-go/drivel/internal/secret"
	"github.com/drivel-go/drivel/internal/words"
)

// HTTPLimits are for a model behind a URL, in each process. They never change a
// result, so a run can be resumed with others. A zero is the default.
type HTTPLimits struct {
	// Batch is the texts in a request (32), and Concurrency the requests in flight (4).
	Batch       int `json:"batch,omitempty"`
	Concurrency int `json:"concurrency,omitempty"`
	// Attempts is how often a request is sent before it is given up (7).
	Attempts int `json:"attempts,omitempty"`
	// Wait is how long an outage is waited out, however many attempts that takes (ten minutes, or none if Attempts is set).
	Wait time.Duration `json:"wait_ns,omitempty"`
	// Rate is the most requests in a second (no limit).
	Rate float64 `json:"rate,omitempty"`
	// Timeout is for one attempt (a minute).
	Timeout time.Duration `json:"timeout_ns,omitempty"`
	// TokenVariable names the environment variable with the bearer token (DRIVEL_MODEL_TOKEN).
	TokenVariable string `json:"token_variable,omitempty"`
	// TokenFrom, if set, is where that token is instead, as in Spec.HubTokenFrom.
	TokenFrom string `json:"token_from,omitempty"`
	// TokenHost, if set, is the only host that gets that token, with its port if the URL has one.
	TokenHost string `json:"token_host,omitempty"`
	// TotalRate is the most requests in a second of all Processes together (no limit). Each keeps to an equal share.
	// Package pipelines sets Processes to the most workers that a job may have.
	TotalRate float64 `json:"total_rate,omitempty"`
	Processes int     `json:"processes,omitempty"`
}

// rate is that of this process.
func (h HTTPLimits) rate() float64 {
	share := h.TotalRate / float64(max(1, h.Processes))
	if share == 0 || h.Rate == 0 {
		return share + h.Rate
	}
	return min(share, h.Rate)
}

type endpointClassifier struct {
	scoredHead
	client   *endpoint.Client
	maxWords int
}

// IsURL reports whether the model is behind one.
func (s Spec) IsURL() bool { return isURL(s.URI) }

func isURL(uri string) bool {
	return strings.HasPrefix(uri, "https://") || strings.HasPrefix(uri, "http://")
}

// withoutSecrets is a URI for a message.
func withoutSecrets(uri string) string {
	scheme, rest, ok := strings.Cut(uri, "://")
	if !ok {
		return uri
	}
	at := strings.LastIndex(rest, "@")
	if strings.ContainsAny(rest[:at+1], "?#") { // a password cannot be told from a query
		return scheme + "://…"
	}
	rest = rest[at+1:]
	return scheme + "://" + rest[:strings.IndexAny(rest+"?", "?#")]
}

func openEndpoint(ctx context.Context, spec Spec) (Classifier, Spec, error) {
	open := openScores
	if spec.Options[OptionAPI] == chatAPI {
		open = openChat
	}
	c, err := open(ctx, spec)
	if err != nil {
		return nil, spec, err
	}
	digest := spec.nameDigest(c.Labels()...)
	if spec.Digest != "" && spec.Digest != digest {
		return nil, spec, fault.Invalid("its labels are now %q, which the run was not started with", c.Labels())
	}
	spec.Digest = digest
	return c, spec, nil
}

// openScores is for a server that names its labels.
func openScores(ctx context.Context, spec Spec) (Classifier, error) {
	named := spec.Options[OptionAPI]
	if !slices.Contains([]string{"", "hf", "tei"}, named) {
		return nil, fault.Flag("http-api", "is %q; it must be hf, tei or openai", named)
	}
	c, err := connect(ctx, spec.URI, endpoint.HuggingFace{}, spec)
	if err != nil {
		return nil, err
	}
	isTEI := named == "tei" || named == "" && strings.HasSuffix(spec.URI, "/predict")
	if isTEI {
		c.client.API = endpoint.TEI{}
	} else if named == "" {
		if isTEI, err = c.client.SwitchIfTEI(ctx); err != nil {
			return nil, err
		}
	}
	stated := spec.Options[OptionHead]
	c.isSettled = stated != ""
	if err := c.declare(stated); err != nil {
		return nil, err
	}
	// Text Embeddings Inference applies a softmax by itself.
	if stated != "" && (!isTEI || stated != softmaxHead) {
		if err := c.askForLogits(ctx, stated); err != nil {
			return nil, err
		}
	}
	for _, in := range firstTexts {
		scores, err := c.client.ScoreOne(ctx, endpoint.Input(in))
		if err != nil {
			return nil, err
		}
		if err := c.learnLabels(scores); err != nil {
			return nil, err
		}
		row, _ := c.row(scores) // it has just been checked
		c.learnSum(row)
	}
	if isTEI && !c.sigmoid {
		if err := spec.requireHead("Text Embeddings Inference applies a softmax even to a multi-label head"); err != nil {
			return nil, err
		}
	}
	return c, c.checkWhole(spec)
}

// askForLogits sees whether the server heeds that. One that does not gives the same scores either way, and they are its probabilities.
func (c *endpointClassifier) askForLogits(ctx context.Context, head string) error {
	usual := c.client.API
	probabilities, noProbabilities := c.client.ScoreOne(ctx, endpoint.Harmless)
	if noProbabilities != nil && !errors.Is(noProbabilities, endpoint.ErrScores) {
		return noProbabilities
	}
	c.client.API = usual.(endpoint.Scorer).ForLogits()
	logits, err := c.client.ScoreOne(ctx, endpoint.Harmless)
	if err != nil {
		return err
	}
	// A busy server's answers may differ a little.
	isSame := maps.EqualFunc(probabilities, logits, func(a, b float64) bool { return math.Abs(a-b) < 0.02 })
	c.raw = true
	if noProbabilities != nil || !isSame {
		return nil
	}
	isSoftmax := len(logits) > 1 && math.Abs(sum(slices.Sorted(maps.Values(logits)))-1) < 1e-4
	switch {
	case isSoftmax && head != softmaxHead:
		return fault.Flag("head", "is %s, but the server applies a softmax, and does not give its logits when asked", head)
	case head == softmaxHead, head == sigmoidHead:
		c.raw = false
		c.client.API = usual
	}
	return nil
}

// connect asks nothing yet.
func connect(ctx context.Context, address string, api endpoint.API, spec Spec) (*endpointClassifier, error) {
	maxWords, err := strconv.ParseUint(cmp.Or(spec.Options[OptionMaxWords], "0"), 10, 31)
	var checks fault.Checks
	checks.RequireFlag("http-max-words", err == nil, "must be a whole number")
	checks.Add(spec.requireOwnArithmetic("a model behind a URL"))
	h := spec.HTTP
	limits := endpoint.Limits{
		Batch: cmp.Or(h.Batch, 32), Concurrency: cmp.Or(h.Concurrency, 4), Attempts: cmp.Or(h.Attempts, 7), Wait: h.Wait, Rate: h.rate(), Timeout: cmp.Or(h.Timeout, time.Minute),
		TokenVariable: cmp.Or(h.TokenVariable, secret.ModelVariable), TokenHost: h.TokenHost, URI: spec.URI,
	}
	if h.Attempts == 0 && h.Wait == 0 {
		limits.Wait = 10 * time.Minute
	}
	checks.RequireFlag("http-total-rate", h.TotalRate >= 0, "must not be negative")
	if h.TokenFrom != "" {
		if limits.Token, err = secret.Read(ctx, h.TokenFrom); err != nil {
			return nil, fmt.Errorf("its token: %w", err)
		}
	}
	client, err := endpoint.New(address, api, limits)
	checks.Add(err)
	return &endpointClassifier{client: client, maxWords: int(maxWords)}, checks.Err()
}

func (c *endpointClassifier) Profile() Profile {
	p := c.describe(ProfileOf(nil))
	p.Concurrency = c.client.Concurrency * max(1, c.client.Batch/32)
	p.CostUnknown = true
	return p
}

func (c *endpointClassifier) Classify(ctx context.Context, inputs []Input) ([]Output, error) {
	asked := make([]endpoint.Input, len(inputs))
	for i, in := range inputs {
		asked[i] = endpoint.Input{Context: c.shorten(in.Context), Text: c.shorten(in.Text)}
	}
	answers, err := c.client.Score(ctx, asked)
	if err != nil {
		return nil, err
	}
	outputs := make([]Output, len(inputs))
	for i, in := range inputs {
		if outputs[i], err = c.outputOf(answers[i]); err != nil {
			return nil, err
		}
		outputs[i].Unread = len(in.Text) - len(asked[i].Text)
		outputs[i].Truncated = asked[i] != endpoint.Input(in) || answers[i].IsCut
	}
	return outputs, nil
}

func (c *endpointClassifier) outputOf(a endpoint.Answer) (Output, error) {
	if a.Err != nil {
		return Output{Err: a.Err}, nil
	}
	row, err := c.row(a.Scores)
	if err != nil {
		return Output{}, err
	}
	o, err := c.output(row)
	if a.Label != "" {
		o.Chosen = make([]bool, len(row))
		o.Chosen[slices.Index(c.labels, a.Label)] = true
	}
	return o, err
}

func (c *endpointClassifier) shorten(text string) string {
	if c.maxWords > 0 {
		if all := words.Split(text); len(all) > c.maxWords {
			return text[:all[c.maxWords].Start]
		}
	}
	return text
}

func (*endpointClassifier) countsItself() {}
