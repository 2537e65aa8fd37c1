package endpoint

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/pool"
)

// An Input is a text, or a pair whose first text is Context.
type Input struct{ Context, Text string }

// An Answer is each label's probability, or why the server refused this one input.
type Answer struct {
	Scores map[string]float64
	Err    error
}

// A format makes a request's body. Neither asks the server to shorten long
// texts, since it would not say what it had left out.
type format func([]Input) map[string]any

var formats = map[string]format{
	// Hugging Face's text-classification task. It gives only the top label unless asked for more.
	"hf": func(inputs []Input) map[string]any {
		body, all := map[string]any{"parameters": map[string]any{"top_k": 10_000}}, make([]any, len(inputs))
		for i, in := range inputs {
			if all[i] = in.Text; in.Context != "" {
				all[i] = map[string]string{"text": in.Context, "text_pair": in.Text}
			}
		}
		if body["inputs"] = all; len(all) == 1 {
			body["inputs"] = all[0] // the only form that its schema promises
		}
		return body
	},
	// Text Embeddings Inference's /predict. It would take a bare list of two texts for a pair.
	"tei": func(inputs []Input) map[string]any {
		all := make([][]string, len(inputs))
		for i, in := range inputs {
			if all[i] = []string{in.Text}; in.Context != "" {
				all[i] = []string{in.Context, in.Text}
			}
		}
		return map[string]any{"inputs": all, "truncate": false, "raw_scores": false}
	},
}

// Harmless is a text that no working server refuses.
var Harmless = Input{Text: "This is a test."}

// Score gives an answer for each input.
func (c *Client) Score(ctx context.Context, inputs []Input) ([]Answer, error) {
	batches := slices.Collect(slices.Chunk(inputs, c.Batch))
	answers := make([][]Answer, len(batches))
	err := pool.Spread(ctx, len(batches), c.Concurrency, func(ctx context.Context, n int) (err error) {
		answers[n], err = c.isolate(ctx, batches[n])
		return err
	})
	return slices.Concat(answers...), err
}

// isolate halves a refused batch until it finds the inputs at fault.
func (c *Client) isolate(ctx context.Context, batch []Input) ([]Answer, error) {
	answers, err := c.askWithRetries(ctx, batch)
	refused, ok := errors.AsType[refusal](err)
	switch {
	case !ok || isHarmless(batch):
		return answers, err
	case len(batch) == 1:
		// The fault is the input's only if the server still takes another.
		_, err := c.askWithRetries(ctx, []Input{Harmless})
		if err == nil && batch[0].Context != "" {
			_, err = c.askWithRetries(ctx, []Input{{Harmless.Text, Harmless.Text}})
			if _, again := errors.AsType[refusal](err); again {
				err = fault.Invalid("%w; it takes no pairs, so name one text with --text-column, or check --http-api", err)
			}
		}
		return []Answer{{Err: refused.error}}, err
	}
	first, err := c.isolate(ctx, batch[:len(batch)/2])
	if err != nil {
		return nil, err
	}
	second, err := c.isolate(ctx, batch[len(batch)/2:])
	return append(first, second...), err
}

type labelScore struct {
	Label string
	Score *float64
}

// rounding is how far past 0 or 1 a probability may lie. The next bfloat16 above 1 is 1.0078.
const rounding = 0.01

// ask makes one attempt. Scores that are missing or not numbers are a refusal, since one text can cause those.
func (c *Client) ask(ctx context.Context, batch []Input) ([]Answer, error) {
	body, err := json.Marshal(c.format(batch))
	if err == nil {
		body, err = c.post(ctx, body)
	}
	if err != nil {
		return nil, err
	}
	c.outage.end(ctx)
	var lists [][]labelScore
	if json.Unmarshal(body, &lists) != nil {
		lists = make([][]labelScore, 1)
		if json.Unmarshal(body, &lists[0]) != nil {
			return nil, refusal{fmt.Errorf("the endpoint's answer is not JSON lists of labels and finite scores: %s", c.quote(body))}
		}
	}
	if len(lists) != len(batch) {
		return nil, fmt.Errorf("the endpoint gave %d lists of scores for %d texts; if it takes no batches, use --http-batch 1", len(lists), len(batch))
	}
	answers := make([]Answer, len(lists))
	for i, list := range lists {
		answers[i].Scores = map[string]float64{}
		for _, s := range list {
			const rule = "the endpoint must give each label once, with a probability: %s"
			_, twice := answers[i].Scores[s.Label]
			switch {
			case s.Score == nil:
				return nil, refusal{fmt.Errorf(rule, c.quote(body))}
			case twice, s.Label == "", *s.Score < -rounding, *s.Score > 1+rounding:
				return nil, fmt.Errorf(rule, c.quote(body))
			}
			answers[i].Scores[s.Label] = min(1, max(0, *s.Score))
		}
	}
	return answers, nil
}
