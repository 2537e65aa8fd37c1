package endpoint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
)

// Chat is OpenAI's chat completions. It asks about one text a request. Settle must be called before any other use.
type Chat struct {
	// Model is the server's name for it. It is left out if empty.
	Model string
	// Prompt has {text}, and may have {context} and {labels}.
	Prompt string
	Labels []string
	// Fields are the user's, for each request. They replace drivel's own, and a nil leaves its field out.
	Fields map[string]any

	// own are the fields that this server has been found to take, and refused those that it does not.
	own     map[string]any
	refused map[string]bool
	window  window
}

// The fields of a request that servers differ on.
const (
	oldLimit     = "max_tokens"
	newLimit     = "max_completion_tokens"
	temperature  = "temperature"
	logprobs     = "logprobs"
	alternatives = "top_logprobs"
	effort       = "reasoning_effort"
	template     = "chat_template_kwargs"
)

const (
	// mostAlternatives is the most that OpenAI gives for a token, and fewAlternatives what other hosts allow.
	mostAlternatives, fewAlternatives = 20, 5
	// spareTokens are for markup, an empty block of thought, and the start of whatever follows the label.
	spareTokens = 12
	// thinkingTokens are for a model that cannot be stopped from thinking.
	thinkingTokens = 4096
)

// labelTokens is the most that a label can take, at a byte each.
func (c *Chat) labelTokens() int {
	return len(slices.MaxFunc(c.Labels, func(a, b string) int { return len(a) - len(b) }))
}

// UsualAnswerTokens is for an estimate of the cost. A model that thinks is taken to use a tenth of its room.
func (c *Chat) UsualAnswerTokens() int {
	if c.own[c.limitField()] == thinkingTokens {
		return thinkingTokens / 10
	}
	return 2 + (c.labelTokens()+1)/2
}

// promptFor fills the prompt in one pass, so a text that holds {context} or any other mark stays as it is.
func (c *Chat) promptFor(in Input) string {
	return strings.NewReplacer("{text}", in.Text, "{context}", in.Context, "{labels}", strings.Join(c.Labels, ", ")).Replace(c.Prompt)
}

func (c *Chat) request(inputs []Input) map[string]any {
	body := maps.Clone(c.own)
	maps.Copy(body, c.Fields)
	maps.DeleteFunc(body, func(_ string, value any) bool { return value == nil })
	if c.GivesOnlyLabels() {
		delete(body, logprobs)
		delete(body, alternatives)
	}
	body["messages"] = []map[string]string{{"role": "user", "content": c.promptFor(inputs[0])}}
	return body
}

// GivesOnlyLabels reports whether no probabilities are asked for, since the user or the server will not have them.
func (c *Chat) GivesOnlyLabels() bool {
	return c.refused[logprobs] || c.isUsers(logprobs) && c.Fields[logprobs] != true
}

func (c *Chat) isUsers(fields ...string) bool {
	return slices.ContainsFunc(fields, func(field string) bool {
		_, isSet := c.Fields[field]
		return isSet
	})
}

// Settle finds the request that this server takes, and under which its model gives a label to one of some harmless inputs.
func (c *Chat) Settle(ctx context.Context, client *Client, inputs []Input) error {
	c.own = map[string]any{temperature: 0, logprobs: true, alternatives: mostAlternatives}
	c.refused = map[string]bool{}
	if c.Model != "" {
		c.own["model"] = c.Model
	}
	if c.Fields[oldLimit] == nil && c.Fields[newLimit] == nil {
		c.refused[oldLimit] = c.isUsers(oldLimit)
		c.own[c.limitField()] = c.labelTokens() + spareTokens
	}
	var answers []Answer
	for len(answers) < len(inputs) {
		got, err := client.askWithRetries(ctx, inputs[len(answers):][:1])
		objection, isRefused := errors.AsType[refusal](err)
		switch {
		case isRefused && c.meet(objection.body), err == nil && c.meetReply(got[0].Err):
			answers = nil
		case isRefused && objection.body != nil && !errors.Is(err, fault.ErrInvalid):
			return fault.InFlag("http-fields", fault.Invalid("%w; --http-model names the model, and --http-fields changes any other field of the request", err))
		case err != nil:
			return err
		default:
			answers = append(answers, got[0])
		}
		// Its template may have begun a thought, or its answers may be JSON.
		isAllCutOff := len(answers) == len(inputs) && !slices.ContainsFunc(answers, func(a Answer) bool { return !errors.Is(a.Err, errCutOff) })
		if isAllCutOff && c.makeRoom() {
			answers = nil
		}
	}
	if err := c.window.calibrate(c, inputs, answers); err != nil {
		return err
	}
	c.tell(ctx)
	switch first := answers[0].Err; {
	case slices.ContainsFunc(answers, func(a Answer) bool { return a.Err == nil }):
		return nil
	case errors.Is(first, errStillThinking):
		return fault.Invalid("for %q, %w", inputs[0].Text, first)
	default:
		return fault.Invalid("for %q, %w; have the --prompt ask for one of the labels and nothing else, or constrain the answer with --http-fields", inputs[0].Text, first)
	}
}

func (c *Chat) limitField() string {
	if c.refused[oldLimit] {
		return newLimit
	}
	return oldLimit
}

// limitNamed finds the number in "at most 5", "less than or equal to 5", "max allowed: 5" and the like.
var limitNamed = regexp.MustCompile(`(?i)(?:most|than|to|and|allowed|max\w*|is|[<=])[\s:(]*(\d+)\b`)

// meet changes one of drivel's own fields that the server objects to. It reports whether there was one. No change is ever undone.
func (c *Chat) meet(objection []byte) bool {
	blames := func(field string) bool {
		return c.own[field] != nil && !c.isUsers(field) && strings.Contains(string(objection), field)
	}
	switch {
	case strings.Contains(string(objection), "output limit was reached"):
		return c.meetThinking()
	case blames(template):
		return c.drop(template)
	case blames(effort) && c.own[effort] == "none" && strings.Contains(string(objection), "minimal"):
		c.own[effort] = "minimal"
		return true
	case blames(effort):
		return c.drop(effort)
	case blames(oldLimit):
		c.own[newLimit] = c.own[oldLimit]
		return c.drop(oldLimit)
	case (blames(alternatives) || blames(logprobs)) && !c.isUsers(alternatives) && c.lowerAlternatives(objection):
		return true
	// OpenAI's reasoning models take these two only while they do not reason.
	case (blames(logprobs) || blames(temperature)) && c.mayStopThinking() && c.offer(effort, "none"):
		return true
	case blames(temperature):
		return c.drop(temperature)
	case blames(logprobs):
		return c.drop(logprobs)
	}
	return false
}

// meetReply is meet for what was wrong with an answer.
func (c *Chat) meetReply(wrong error) bool {
	if errors.Is(wrong, errLostTokens) && !c.isUsers(logprobs) {
		return c.drop(logprobs)
	}
	return errors.Is(wrong, errStillThinking) && c.meetThinking()
}

func (c *Chat) drop(field string) (isChanged bool) {
	c.refused[field] = true
	delete(c.own, field)
	return true
}

// lowerAlternatives goes to the number that the server names, or else to the usual limit.
func (c *Chat) lowerAlternatives(objection []byte) bool {
	asked := c.own[alternatives].(int)
	allowed := 0
	for _, found := range limitNamed.FindAllSubmatch(objection, -1) {
		if n, err := strconv.Atoi(string(found[1])); err == nil && n < asked {
			allowed = max(allowed, n)
		}
	}
	if allowed == 0 && asked > fewAlternatives && strings.Contains(string(objection), alternatives) {
		allowed = fewAlternatives
	}
	if allowed > 0 {
		c.own[alternatives] = allowed
	}
	return allowed > 0
}

// offer adds a field, unless it is there already, or the server or the user has ruled on it.
func (c *Chat) offer(field string, value any) bool {
	if c.own[field] != nil || c.refused[field] || c.isUsers(field) {
		return false
	}
	c.own[field] = value
	return true
}

// mayStopThinking is false once the user has set a field that bears on it.
func (c *Chat) mayStopThinking() bool { return !c.isUsers(effort, template, oldLimit, newLimit) }

// meetThinking turns thinking off, in Ollama's and OpenAI's way and in vLLM's and llama.cpp's. Failing that, it gives the model room to think.
func (c *Chat) meetThinking() bool {
	if c.mayStopThinking() {
		inOneWay := c.offer(effort, "none")
		inAnother := c.offer(template, map[string]bool{"enable_thinking": false})
		if inOneWay || inAnother {
			return true
		}
	}
	return c.makeRoom()
}

func (c *Chat) makeRoom() (isChanged bool) {
	if limit := c.own[c.limitField()]; limit == nil || limit == thinkingTokens {
		return false
	}
	c.own[c.limitField()] = thinkingTokens
	return true
}

// tell says what was changed that may change the model's answers.
func (c *Chat) tell(ctx context.Context) {
	switch {
	case c.own[c.limitField()] == thinkingTokens:
		progress.Notef(ctx, "The model writes more than its label, and is given %d tokens for each text.", thinkingTokens)
	case c.own[effort] != nil, c.own[template] != nil:
		progress.Notef(ctx, "The model's thinking is turned off. To audit it with thinking, give --http-fields '%s'.", fmt.Sprintf(`{"%s": %d}`, c.limitField(), thinkingTokens))
	}
	if c.refused[logprobs] {
		progress.Notef(ctx, "The server gives no sound logprobs for this model, so only its labels are audited.")
	}
	if c.refused[temperature] {
		progress.Notef(ctx, "The server takes no temperature, so the model's answers may vary.")
	}
}
