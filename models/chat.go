package models

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/endpoint"
	"github.com/drivel-go/drivel/internal/secret"
)

const chatAPI = "openai"

// A chatClassifier is a prompted language model behind OpenAI's chat completions.
type chatClassifier struct {
	*endpointClassifier
	chat *endpoint.Chat
}

var secretField = regexp.MustCompile(`(?i)"(key|[\w-]*(api[_-]?key|secret|password|access_token|connection_string)|token|authorization|authentication)"\s*:`)

func chatOf(spec Spec) (*endpoint.Chat, error) {
	chat := &endpoint.Chat{Model: spec.Options[OptionServedModel], Prompt: spec.Options[OptionPrompt], Labels: spec.labelNames()}
	loose := map[string]bool{}
	for _, label := range chat.Labels {
		loose[endpoint.Loose(label)] = true
	}
	var c fault.Checks
	c.RequireFlag("prompt", strings.Contains(chat.Prompt, "{text}"), "must name a file that has {text} where each text is to go")
	c.RequireFlag("label-names", len(chat.Labels) >= 2, "must list the answers that the prompt asks for, with commas between")
	c.RequireFlag("label-names", len(loose) == len(chat.Labels), "must differ in more than case, spaces, hyphens and underscores")
	c.RequireFlag("label-names", !loose[""], "has a label that is empty, or only markup")
	c.RequireFlag("head", spec.Options[OptionHead] == "", "is not for a chat model")
	c.RequireFlag("http-batch", spec.HTTP.Batch <= 1, "is not for a chat model, which takes one text a request; raise --http-concurrency")
	c.RequireFlag("http-fields", json.Unmarshal([]byte(cmp.Or(spec.Options[OptionFields], "{}")), &chat.Fields) == nil, `must be a JSON object, such as {"reasoning_effort": "low"}`)
	c.RequireFlag("http-fields", chat.Fields["messages"] == nil && chat.Fields["stream"] == nil, "cannot set messages or stream")
	c.RequireFlag("http-fields", !secretField.MatchString(spec.Options[OptionFields]), "has a field for a secret, and would be written to the manifest; put the token in %s", secret.ModelVariable)
	return chat, c.Err()
}

// chatAddress completes a base URL, which is what OpenAI's clients are given.
func chatAddress(address string) string {
	u, err := url.Parse(address)
	switch {
	case err != nil, strings.HasSuffix(strings.TrimRight(u.Path, "/"), "/chat/completions"):
		return address
	case strings.Trim(u.Path, "/") == "":
		return u.JoinPath("v1/chat/completions").String()
	}
	return u.JoinPath("chat/completions").String()
}

func openChat(ctx context.Context, spec Spec) (Classifier, error) {
	chat, err := chatOf(spec)
	if err != nil {
		return nil, err
	}
	spec.HTTP.Batch = 1
	e, err := connect(ctx, chatAddress(spec.URI), chat, spec)
	if err != nil {
		return nil, err
	}
	e.labels = chat.Labels
	e.ordered = true
	e.maySumToLess = true
	var first []endpoint.Input
	for _, in := range firstTexts {
		first = append(first, endpoint.Input(in))
	}
	if err := chat.Settle(ctx, e.client, first); err != nil {
		return nil, err
	}
	if chat.GivesOnlyLabels() {
		err = e.takeOnlyLabels(spec)
	}
	return chatClassifier{e, chat}, err
}

func (c chatClassifier) Profile() Profile {
	const bytesPerToken, framingTokens = 4, 10
	p := c.endpointClassifier.Profile()
	p.RequestTokens = len(c.chat.Prompt)/bytesPerToken + framingTokens + c.chat.UsualAnswerTokens()
	p.CostUnknown = true
	return p
}

var errNoPlaceForContext = fault.Flag("prompt", "has no {context}, but the rows are pairs; put it where their first texts are to go")

func (c chatClassifier) Classify(ctx context.Context, inputs []Input) ([]Output, error) {
	hasPairs := slices.ContainsFunc(inputs, func(in Input) bool { return in.Context != "" })
	if hasPairs && !strings.Contains(c.chat.Prompt, "{context}") {
		return nil, errNoPlaceForContext
	}
	return c.endpointClassifier.Classify(ctx, inputs)
}
