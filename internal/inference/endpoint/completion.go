package endpoint

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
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

type candidate struct {
	Token string
	// Bytes are the token's own, where it is only part of a character.
	Bytes   []int
	Logprob float64
}

// A step is one token of the answer, and the likeliest that might have stood there.
type step struct {
	candidate
	Alternatives []candidate `json:"top_logprobs"`
}

// isMerged is true where llama.cpp has joined the parts of a character, and kept only the probability of the last.
func (s step) isMerged() bool {
	return slices.ContainsFunc(s.Alternatives, func(other candidate) bool {
		part := byBytes(other)
		return other.Logprob == s.Logprob && !utf8.ValidString(part) && part != byBytes(s.candidate) && strings.HasSuffix(byBytes(s.candidate), part)
	})
}

// A spelling gives a token's text.
type spelling func(candidate) string

func byName(c candidate) string { return c.Token }

func byBytes(c candidate) string {
	if len(c.Bytes) == 0 {
		return c.Token
	}
	text := make([]byte, len(c.Bytes))
	for i, b := range c.Bytes {
		text[i] = byte(b)
	}
	return string(text)
}

// byPieces undoes the marks for a space and a line break in a tokenizer's own vocabulary, which some servers pass on.
func byPieces(c candidate) string { return pieces.Replace(c.Token) }

var pieces = strings.NewReplacer("Ġ", " ", "▁", " ", "Ċ", "\n")

var (
	errStillThinking = errors.New("the model was still thinking when its tokens ran out")
	errLostTokens    = errors.New("the server's probabilities are not those of its tokens; " + forLabelsOnly)
)

const forLabelsOnly = `--http-fields '{"logprobs": null}' audits its labels alone`

const thoughtStarts, thoughtEnds = "<think>", "</think>"

func (c *Chat) answers(body []byte, _ int) ([]Answer, error) {
	var reply completion
	if json.Unmarshal(body, &reply) != nil || len(reply.Choices) == 0 {
		return nil, refusal{error: errors.New("the endpoint's answer is not a chat completion")}
	}
	answer, err := c.read(reply)
	answer.promptTokens = reply.Usage.PromptTokens
	return []Answer{answer}, err
}

// read takes the label from the message, and the probabilities from its tokens.
func (c *Chat) read(reply completion) (Answer, error) {
	choice := reply.Choices[0]
	message := choice.Message
	said := message.Content
	if end := strings.LastIndex(said, thoughtEnds); end >= 0 {
		said = said[end+len(thoughtEnds):]
	}
	said = strings.TrimSpace(said)
	hasThought := cmp.Or(message.Reasoning, message.ReasoningContent) != "" || reply.Usage.Details.ReasoningTokens > 0 || strings.Contains(message.Content, thoughtEnds)
	set := labelSetOf(c.Labels)
	label := set.spelled(said)
	switch {
	case message.Refusal != "":
		return Answer{Err: fmt.Errorf("the model refused: %.120q", message.Refusal)}, nil
	case choice.FinishReason == "content_filter":
		return Answer{Err: errors.New("the server's content filter stopped the answer")}, nil
	case strings.HasPrefix(said, thoughtStarts), said == "" && (hasThought || choice.FinishReason == "length"):
		return Answer{Err: errStillThinking}, nil
	case label < 0:
		return Answer{Err: fmt.Errorf("the model answered %.80q, which is none of the labels", said)}, nil
	case c.GivesOnlyLabels():
		scores := c.scoresOf(make([]float64, len(c.Labels)), 0)
		scores[c.Labels[label]] = 1
		return Answer{Label: c.Labels[label], Scores: scores}, nil
	}
	steps := choice.Logprobs.Content
	if len(steps) == 0 || len(steps[0].Alternatives) == 0 {
		return Answer{}, fault.Invalid("the endpoint gives no top_logprobs, so its labels have no probabilities; %s", forLabelsOnly)
	}
	mass, rarest := set.weigh(steps, said, label)
	if mass == nil {
		return Answer{Err: fmt.Errorf("the model answered %.40q, but %w", said, errLostTokens)}, nil
	}
	return Answer{Label: c.Labels[label], Scores: c.scoresOf(mass, rarest)}, nil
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

// weigh gives each label's probability, from the first spelling under which the tokens say what the message does.
func (s labelSet) weigh(steps []step, said string, label int) (mass []float64, rarest float64) {
	for _, spell := range []spelling{byBytes, byName, byPieces} {
		if answer := answerIn(steps, said, spell); answer != nil {
			return s.follow(answer, label, spell)
		}
	}
	return s.weighDamaged(afterThought(steps), said, label)
}

// answerIn gives the steps from which a message is spelt, without any thinking before it. It is nil if they do not spell it.
func answerIn(steps []step, said string, spell spelling) []step {
	var written []byte
	var ends []int
	for _, s := range steps {
		written = append(written, spell(s.candidate)...)
		ends = append(ends, len(written))
	}
	start := bytes.LastIndex(written, []byte(said))
	switch {
	case start < 0:
		return nil
	case len(bytes.TrimSpace(written[:start])) == 0: // space before the answer is a choice too, which had alternatives
		return steps
	}
	first, _ := slices.BinarySearch(ends, start+1)
	return steps[first:]
}

func afterThought(steps []step) []step {
	end := slices.IndexFunc(steps, func(s step) bool { return strings.Contains(s.Token, thoughtEnds) })
	steps = steps[end+1:]
	for end >= 0 && len(steps) > 0 && steps[0].Token != "" && strings.TrimSpace(steps[0].Token) == "" {
		steps = steps[1:]
	}
	return steps
}

// follow goes along the answer until it can only be its label. An alternative counts for a label if it could become no other.
// Probability that fits several labels, or none, counts for none. The mass is nil if the server has lost some.
func (s labelSet) follow(steps []step, label int, spell spelling) (mass []float64, rarest float64) {
	mass, rarest = make([]float64, len(s)), 1
	chance, written := 1.0, ""
	for _, step := range steps {
		if step.isMerged() {
			return nil, 0
		}
		rarest = min(rarest, s.credit(mass, step, written, chance, spell))
		chance *= fmath.Exp(step.Logprob)
		written += spell(step.candidate)
		if s.spelled(written) == label && len(s.open(written)) <= 1 {
			break
		}
	}
	mass[label] += chance
	return mass, rarest
}

// credit adds a step's alternatives to their labels, and gives the chance of the rarest.
func (s labelSet) credit(mass []float64, at step, written string, chance float64, spell spelling) (rarest float64) {
	rarest = 1
	hasMetItself := false
	for _, other := range at.Alternatives {
		p := float64(chance * fmath.Exp(other.Logprob))
		if p > 0 {
			rarest = min(rarest, p)
		}
		if !hasMetItself && spell(other) == spell(at.candidate) {
			hasMetItself = true
			continue
		}
		if label := s.only(written + spell(other)); label >= 0 {
			mass[label] += p
		}
	}
	return rarest
}

// weighDamaged is for a server that has lost the bytes of tokens which are parts of characters.
// The label gets the chance of all its tokens, and only the alternatives to the first can be read.
func (s labelSet) weighDamaged(steps []step, said string, label int) (mass []float64, rarest float64) {
	isPart := func(s step) bool { return s.Token == "" || strings.ContainsAny(s.Token, "\uFFFD\\") }
	if len(steps) == 0 || len(said) == len([]rune(said)) || !slices.ContainsFunc(steps, isPart) {
		return nil, 0
	}
	mass = make([]float64, len(s))
	rarest = s.credit(mass, steps[0], "", 1, byName)
	chance := fmath.Exp(steps[0].Logprob)
	for _, step := range steps[1:] {
		if step.Token != "" && endsLabel(step.Token) {
			break
		}
		chance *= fmath.Exp(step.Logprob)
	}
	mass[label] += chance
	return mass, rarest
}
