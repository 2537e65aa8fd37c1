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

// An Answer is each label's score, or why the server refused this one input.
type Answer struct {
	Scores map[string]float64
	// Label is the one that a chat model wrote.
	Label string
	// IsCut says that the server left out some of the prompt.
	IsCut bool
	Err   error
	// promptTokens is the server's count, if it gives one.
	promptTokens int
}

// Harmless is a text that no working server refuses.
var Harmless = Input{Text: "This is a test."}

// A windowed API takes one input a request, and may cut it without a word.
type windowed interface {
	isCut(ctx context.Context, c *Client, in Input, tokens int) (bool, error)
}

// Score gives an answer for each input.
func (c *Client) Score(ctx context.Context, inputs []Input) ([]Answer, error) {
	batches := slices.Collect(slices.Chunk(inputs, c.Batch))
	answers := make([][]Answer, len(batches))
	err := pool.Spread(ctx, len(batches), c.Concurrency, func(ctx context.Context, n int) (err error) {
		answers[n], err = c.isolate(ctx, batches[n])
		if w, mayCut := c.API.(windowed); mayCut && err == nil {
			answers[n][0].IsCut, err = w.isCut(ctx, c, batches[n][0], answers[n][0].promptTokens)
		}
		return err
	})
	return slices.Concat(answers...), err
}

// ScoreOne fails if the server refuses the input.
func (c *Client) ScoreOne(ctx context.Context, in Input) (map[string]float64, error) {
	answers, err := c.Score(ctx, []Input{in})
	if err != nil {
		return nil, err
	}
	return answers[0].Scores, answers[0].Err
}

// isolate halves a refused batch until it finds the inputs at fault.
func (c *Client) isolate(ctx context.Context, batch []Input) ([]Answer, error) {
	answers, err := c.askWithRetries(ctx, batch)
	_, isRefusal := errors.AsType[refusal](err)
	switch {
	case !isRefusal || isHarmless(batch):
		return answers, err
	case len(batch) == 1:
		refused := err
		// The fault is the input's only if the server still takes another.
		_, err := c.askWithRetries(ctx, []Input{Harmless})
		if err == nil && batch[0].Context != "" {
			_, err = c.askWithRetries(ctx, []Input{{Harmless.Text, Harmless.Text}})
			if _, again := errors.AsType[refusal](err); again {
				err = fault.Invalid("%w; it takes no pairs, so name one text with --text-column, or check --http-api", err)
			}
		}
		return []Answer{{Err: refused}}, err
	}
	first, err := c.isolate(ctx, batch[:len(batch)/2])
	if err != nil {
		return nil, err
	}
	second, err := c.isolate(ctx, batch[len(batch)/2:])
	return append(first, second...), err
}

// ask makes one attempt.
func (c *Client) ask(ctx context.Context, batch []Input) ([]Answer, error) {
	request, err := json.Marshal(c.API.request(batch))
	if err != nil {
		return nil, err
	}
	body, err := c.post(ctx, request, len(batch))
	if err != nil {
		return nil, err
	}
	c.outage.end(ctx)
	c.stalls.Answered(len(batch))
	answers, err := c.API.answers(body, len(batch))
	if err != nil {
		return nil, fmt.Errorf("%w; it answered %s", err, c.quote(body))
	}
	for i, a := range answers {
		if a.Err != nil {
			answers[i].Err = quoted{c.quote([]byte(a.Err.Error())), a.Err}
		}
	}
	return answers, nil
}

// A quoted error has words of the server's, which have been made safe to show.
type quoted struct {
	words string
	cause error
}

func (q quoted) Error() string        { return q.words }
func (q quoted) Is(target error) bool { return errors.Is(q.cause, target) }
