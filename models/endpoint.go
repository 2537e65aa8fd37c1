package models

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/inference/endpoint"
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
}

type endpointClassifier struct {
	head
	client   *endpoint.Client
	maxWords int
}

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
	maxWords, err := strconv.ParseUint(cmp.Or(spec.Options[OptionMaxWords], "0"), 10, 31)
	var checks fault.Checks
	checks.RequireFlag("http-max-words", err == nil, "must be a whole number")
	checks.Require(spec.Precision == "fp32" && spec.Options[OptionDevice] == "", "--precision and --device are not for a model behind a URL")
	h := spec.HTTP
	limits := endpoint.Limits{
		Batch: cmp.Or(h.Batch, 32), Concurrency: cmp.Or(h.Concurrency, 4), Attempts: cmp.Or(h.Attempts, 7), Wait: h.Wait, Rate: h.Rate, Timeout: cmp.Or(h.Timeout, time.Minute),
		TokenVariable: cmp.Or(h.TokenVariable, "DRIVEL_MODEL_TOKEN"),
	}
	if h.Attempts == 0 && h.Wait == 0 {
		limits.Wait = 10 * time.Minute
	}
	c := &endpointClassifier{maxWords: int(maxWords)}
	c.client, err = endpoint.New(spec.URI, spec.Options[OptionAPI], limits)
	if checks.Add(err); checks.Err() != nil {
		return nil, spec, checks.Err()
	}
	if err := c.learnLabels(ctx, spec); err != nil {
		return nil, spec, err
	}
	digest := spec.nameDigest(c.labels...)
	if spec.Digest != "" && spec.Digest != digest {
		return nil, spec, fault.Invalid("its labels are now %q, which the run was not started with", c.labels)
	}
	spec.Digest = digest
	return c, spec, nil
}

// learnLabels asks about a few texts. Their scores sum to 1 unless each label has a sigmoid.
func (c *endpointClassifier) learnLabels(ctx context.Context, spec Spec) error {
	for _, in := range []endpoint.Input{endpoint.Harmless, {Text: "What a wonderful day!"}, {Text: "This is awful and I hate it."}} {
		answers, err := c.client.Score(ctx, []endpoint.Input{in})
		if err = cmp.Or(err, append(answers, endpoint.Answer{})[0].Err); err != nil {
			return err
		}
		labels := slices.SortedFunc(maps.Keys(answers[0].Scores), byNumberOrName)
		if len(labels) == 0 || c.labels != nil && !slices.Equal(labels, c.labels) {
			return fault.Invalid("it scored %q for one text and %q for another; it must score every label each time", c.labels, labels)
		}
		c.labels = labels
		c.sigmoid = c.sigmoid || len(labels) == 1 || !sumsToOne(slices.Sorted(maps.Values(answers[0].Scores)))
	}
	if len(c.labels) == 1 && spec.Options[OptionTargetLabel] == "" {
		return fault.Invalid("it scores only %q; make it score every label or, if that is a sigmoid's only one, name it with --target-label", c.labels[0])
	}
	return nil
}

// sumsToOne allows for scores that were each rounded to a few decimals.
func sumsToOne(scores []float64) bool {
	var sum float64
	for _, p := range scores {
		sum += p
	}
	slack := 0.02
	for _, unit := range []float64{1e-4, 1e-3, 1e-2} {
		if !slices.ContainsFunc(scores, func(p float64) bool { return math.Abs(math.Remainder(p, unit)) > 1e-7 }) {
			slack = max(slack, float64(len(scores))*unit/2)
		}
	}
	return math.Abs(sum-1) <= slack
}

const digits = "0123456789"

// byNumberOrName puts LABEL_2 before LABEL_10.
func byNumberOrName(a, b string) int {
	return cmp.Or(cmp.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

func (c *endpointClassifier) Profile() Profile {
	p := ProfileOf(nil)
	p.Concurrency = c.client.Concurrency * max(1, c.client.Batch/32)
	// Name order is the usual order only for numbered names, and for sentiment.
	numbered := !slices.ContainsFunc(c.labels, func(label string) bool { return strings.TrimRight(label, digits) == label })
	p.Sigmoid, p.Unnumbered = c.sigmoid, !numbered && !strings.EqualFold(strings.Join(c.labels, ","), "negative,positive")
	return p
}

func (c *endpointClassifier) Classify(ctx context.Context, inputs []Input) ([]Output, error) {
	asked, outputs := make([]endpoint.Input, len(inputs)), make([]Output, len(inputs))
	for i, in := range inputs {
		asked[i] = endpoint.Input{Context: c.shorten(in.Context), Text: c.shorten(in.Text)}
		outputs[i].Unread, outputs[i].Truncated = len(in.Text)-len(asked[i].Text), asked[i] != endpoint.Input(in)
	}
	answers, err := c.client.Score(ctx, asked)
	for i := 0; err == nil && i < len(answers); i++ {
		if outputs[i].Err = answers[i].Err; outputs[i].Err == nil {
			outputs[i].Logits, err = c.logits(answers[i].Scores)
		}
	}
	return outputs, err
}

func (c *endpointClassifier) shorten(text string) string {
	if c.maxWords > 0 {
		if all := words.Split(text); len(all) > c.maxWords {
			return text[:all[c.maxWords].Start]
		}
	}
	return text
}

func (c *endpointClassifier) logits(scores map[string]float64) (logits []float32, _ error) {
	const least = 1e-30 // a server may round a probability to 0
	for _, label := range c.labels {
		p, ok := scores[label]
		if !ok || len(scores) != len(c.labels) {
			return nil, fmt.Errorf("the endpoint scored %q, but its labels are %q", slices.Sorted(maps.Keys(scores)), c.labels)
		}
		z := fmath.Log(max(p, least))
		if c.sigmoid {
			z -= fmath.Log(max(1-p, least))
		}
		logits = append(logits, float32(z))
	}
	return logits, nil
}
