package endpoint

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// An API is the format of a kind of server. None asks it to shorten long texts, since it would not say what it had left out.
type API interface {
	request([]Input) map[string]any
	// answers fails with a refusal if one text may be the cause.
	answers(body []byte, inputs int) ([]Answer, error)
}

// A Scorer is the API of a classifier.
type Scorer interface {
	API
	// ForLogits asks for logits in place of probabilities.
	ForLogits() API
}

// HuggingFace is that company's text-classification task.
type HuggingFace struct {
	// Raw asks for logits in place of probabilities.
	Raw bool
}

// ForLogits sets Raw.
func (HuggingFace) ForLogits() API { return HuggingFace{Raw: true} }

func (h HuggingFace) request(inputs []Input) map[string]any {
	parameters := map[string]any{"top_k": 10_000} // or it gives only the top label
	if h.Raw {
		parameters["function_to_apply"] = "none"
	}
	// A bare text is the only form that its schema promises. A bare pair would be taken for keyword arguments.
	if len(inputs) == 1 && inputs[0].Context == "" {
		return map[string]any{"inputs": inputs[0].Text, "parameters": parameters}
	}
	all := make([]any, len(inputs))
	for i, in := range inputs {
		all[i] = in.Text
		if in.Context != "" {
			all[i] = map[string]string{"text": in.Context, "text_pair": in.Text}
		}
	}
	return map[string]any{"inputs": all, "parameters": parameters}
}

func (h HuggingFace) answers(body []byte, inputs int) ([]Answer, error) {
	return parseScoreLists(body, inputs, h.Raw)
}

// TEI is Text Embeddings Inference, at /predict, / or /invocations.
type TEI struct {
	// Raw asks for logits. Without it, the server applies a softmax to any head of several outputs.
	Raw bool
}

// ForLogits sets Raw.
func (TEI) ForLogits() API { return TEI{Raw: true} }

// SwitchIfTEI knows that server by its taking two texts in Hugging Face's format for one pair, and two in its own for two.
func (c *Client) SwitchIfTEI(ctx context.Context) (isTEI bool, _ error) {
	if _, err := c.ScoreOne(ctx, Harmless); err != nil {
		return false, onlyOutage(err)
	}
	two := []Input{Harmless, Harmless}
	if _, err := c.ask(ctx, two); !errors.Is(err, errNoBatches) {
		return false, nil // later requests will show any other failure
	}
	usual := c.API
	c.API = TEI{}
	if _, err := c.ask(ctx, two); err != nil && !strings.Contains(err.Error(), "batch size") {
		c.API = usual
	}
	return c.API != usual, nil
}

// onlyOutage leaves out the error for an answer that came, and could not be read. That may be of logits.
func onlyOutage(err error) error {
	if errors.Is(err, ErrScores) {
		return nil
	}
	return err
}

// request makes each input a list, since the server would take a bare list of two texts for a pair.
func (t TEI) request(inputs []Input) map[string]any {
	all := make([][]string, len(inputs))
	for i, in := range inputs {
		all[i] = []string{in.Text}
		if in.Context != "" {
			all[i] = []string{in.Context, in.Text}
		}
	}
	return map[string]any{"inputs": all, "truncate": false, "raw_scores": t.Raw}
}

func (t TEI) answers(body []byte, inputs int) ([]Answer, error) {
	return parseScoreLists(body, inputs, t.Raw)
}

type labelScore struct {
	Label string
	Score *float64
}

// rounding is how far past 0 or 1 a probability may lie. The next bfloat16 above 1 is 1.0078.
const rounding = 0.01

var (
	// ErrScores is for an answer that has no probabilities, such as one of logits.
	ErrScores    = errors.New("the endpoint must give each label once, with a probability")
	errNoBatches = errors.New("if it takes no batches, use --http-batch 1")
)

// parseScoreLists takes scores that are missing or not numbers for a refusal, since one text can cause those.
func parseScoreLists(body []byte, inputs int, raw bool) ([]Answer, error) {
	var lists [][]labelScore
	if json.Unmarshal(body, &lists) != nil {
		lists = make([][]labelScore, 1)
		if json.Unmarshal(body, &lists[0]) != nil {
			return nil, refusal{error: errors.New("the endpoint's answer is not JSON lists of labels and finite scores")}
		}
	}
	if len(lists) != inputs {
		return nil, fmt.Errorf("the endpoint gave %d lists of scores for %d texts; %w", len(lists), inputs, errNoBatches)
	}
	answers := make([]Answer, len(lists))
	for i, list := range lists {
		scores := map[string]float64{}
		for _, s := range list {
			if _, twice := scores[s.Label]; twice || s.Label == "" {
				return nil, ErrScores
			}
			switch {
			case s.Score == nil:
				return nil, refusal{error: ErrScores}
			case raw:
				scores[s.Label] = *s.Score
			case *s.Score < -rounding, *s.Score > 1+rounding:
				return nil, ErrScores
			default:
				scores[s.Label] = min(1, max(0, *s.Score))
			}
		}
		answers[i].Scores = scores
	}
	return answers, nil
}
