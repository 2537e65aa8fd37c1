package endpoint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

type completion struct {
	Choices []struct {
		Message struct {
			Content, Refusal string
			// Servers have two names for this.
			Reasoning        string
			ReasoningContent string `json:"reasoning_content"`
		}
		Logprobs     struct{ Content []step }
		FinishReason string `json:"finish_reason"`
	}
	Usage struct {
		PromptTokens int `json:"prompt_tokens"`
		Details      struct {
			ReasoningTokens int `json:"reasoning_tokens"`
		} `json:"completion_tokens_details"`
	}
}

var (
	errStillThinking = errors.New(`the model was still thinking when its tokens ran out; --http-fields can give it more, as max_tokens or max_completion_tokens`)
	errCutOff        = errors.New("its tokens ran out")
	errLostTokens    = errors.New("the server gave no sound logprobs for that; " + forLabelsOnly)
)

const forLabelsOnly = `--http-fields '{"logprobs": null}' audits its labels alone`

const thoughtStarts, thoughtEnds = "<think>", "</think>"

func (c *Chat) answers(body []byte, _ int) ([]Answer, error) {
	var reply completion
	if json.Unmarshal(body, &reply) != nil || len(reply.Choices) == 0 {
		return nil, refusal{error: errors.New("the endpoint's answer is not a chat completion")}
	}
	answer := c.read(reply)
	answer.promptTokens = reply.Usage.PromptTokens
	return []Answer{answer}, nil
}

// read takes the label from the message, and the probabilities from its tokens.
func (c *Chat) read(reply completion) Answer {
	choice := reply.Choices[0]
	message := choice.Message
	said := message.Content
	if end := strings.LastIndex(said, thoughtEnds); end >= 0 {
		said = said[end+len(thoughtEnds):]
	}
	said = strings.TrimSpace(said)
	hasThought := cmp.Or(message.Reasoning, message.ReasoningContent) != "" || reply.Usage.Details.ReasoningTokens > 0 || strings.Contains(message.Content, thoughtEnds)
	set := labelSetOf(c.Labels)
	label, offset := set.find(said)
	switch {
	case message.Refusal != "":
		return Answer{Err: fmt.Errorf("the model refused: %.120q", message.Refusal)}
	case choice.FinishReason == "content_filter":
		return Answer{Err: errors.New("the server's content filter stopped the answer")}
	case strings.HasPrefix(said, thoughtStarts), said == "" && (hasThought || choice.FinishReason == "length"):
		return Answer{Err: errStillThinking}
	case label < 0 && choice.FinishReason == "length":
		return Answer{Err: fmt.Errorf("the model answered %.80q, which is none of the labels, and %w", said, errCutOff)}
	case label < 0:
		return Answer{Err: fmt.Errorf("the model answered %.80q, which is none of the labels", said)}
	case c.GivesOnlyLabels():
		scores := c.scoresOf(make([]float64, len(c.Labels)), 0)
		scores[c.Labels[label]] = 1
		return Answer{Label: c.Labels[label], Scores: scores}
	}
	mass, rarest := set.weigh(choice.Logprobs.Content, said, offset, label)
	if mass == nil {
		return Answer{Err: fmt.Errorf("the model answered %.40q, but %w", said, errLostTokens)}
	}
	return Answer{Label: c.Labels[label], Scores: c.scoresOf(mass, rarest)}
}

// scoresOf gives a label that no token shows less than the rarest that is shown, and no more than is left.
func (c *Chat) scoresOf(mass []float64, rarest float64) map[string]float64 {
	left, unseen := 1.0, 0.0
	for _, p := range mass {
		left -= p
		if p == 0 {
			unseen++
		}
	}
	scores := map[string]float64{}
	for i, label := range c.Labels {
		scores[label] = min(1, mass[i])
		if mass[i] == 0 {
			scores[label] = min(rarest/2, max(0, left)/unseen)
		}
	}
	return scores
}
