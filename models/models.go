// Package models defines what drivel asks of a model, and opens models by Hub
// name, folder or registered URI scheme.
//
// Every model is safe for concurrent use. The interfaces here never gain methods.
package models

import (
	"context"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/labels"
)

// A Spec names a model. It travels in job graphs and manifests, so it never
// holds a secret.
type Spec struct {
	// URI is a Hub name with an optional @revision, a folder, an .onnx, .bin or .ftz
	// file, py:FILE.py:NAME, an HTTP URL, or a registered scheme://….
	URI string `json:"uri"`
	// Digest identifies what the model computes. Resolve sets it, and opening a
	// model whose files no longer match it fails.
	Digest string `json:"digest,omitempty"`
	// Revision is that of a registered back end's Profile. Resolve sets it, and opening a model that has another fails.
	Revision string `json:"revision,omitempty"`
	// Precision is "fp32", the default, or "int8" on drivel's own engine.
	Precision string `json:"precision,omitempty"`
	// Options may change results. They have the keys below, and any that a registered back end reads.
	Options map[string]string `json:"options,omitempty"`
	HTTP    HTTPLimits        `json:"http,omitzero"`
	Python  PythonOptions     `json:"python,omitzero"`
	// HubTokenFrom, if set, is where each process finds its token for the Hub, in place of HF_TOKEN:
	// a file, or a secret in Google Secret Manager, as projects/PROJECT/secrets/SECRET.
	HubTokenFrom string `json:"hub_token_from,omitempty"`
}

// Keys of Options. The first five apply to any classifier.
const (
	// OptionLabelNames renames the outputs, in order, with commas between or as a JSON array. The model's own names only set their order.
	OptionLabelNames = "label_names"
	// OptionTargetLabel makes the labels "not NAME" and "NAME", unless the model chooses between just two.
	OptionTargetLabel = "target_label"
	// OptionThreshold is the probability above which the target label is predicted, or the score for a model that gives no probabilities.
	// It overrides the model's own decision.
	OptionThreshold = "threshold"
	// OptionAbstainBelow is the confidence under which the model gives no label of its own, but a further one, Abstained.
	OptionAbstainBelow = "abstain_below"
	// OptionHead says how to read a model's logits, in place of what it says itself: "softmax", "sigmoid", "margins" or "regression".
	OptionHead = "head"
	// OptionEveryLabel, if not empty, opens a multi-label model that has no target label. Its outputs are then
	// Independent. Of the transforms, only classify.Apply on rows takes such a model.
	OptionEveryLabel = "every_label"
	// OptionColumns says which column of a matrix from Python has each label's score, from 0 and with commas between.
	// Package pipelines sets it where the model's own predict shows another order than its labels'.
	OptionColumns = "columns"
	// OptionDevice is where an ONNX graph runs: "cpu" or "cuda".
	OptionDevice = "device"
	// OptionAPI is an endpoint's format: "hf", "tei" or "openai".
	OptionAPI = "api"
	// OptionPrompt is the text that a chat model is sent, with {text}, {context} and {labels} filled in.
	OptionPrompt = "prompt"
	// OptionServedModel is a chat endpoint's name for its model.
	OptionServedModel = "served_model"
	// OptionFields is a JSON object of fields for each request to a chat endpoint. A null leaves its field out.
	OptionFields = "fields"
	// OptionMaxWords is how many words of a text an endpoint is sent.
	OptionMaxWords = "max_words"
)

// An Input is a text, or a pair whose first text is Context.
type Input struct {
	Context, Text string
}

// An Output is a classifier's answer to one Input.
type Output struct {
	// Logits has one entry for each label. A back end that has only
	// probabilities gives their logarithms.
	Logits []float32
	// Given, if set, are the model's own probabilities. They are reported as they are, whatever their sum.
	Given []float64
	// Chosen, if set, marks the label that the model itself decided on, which need not have the largest logit.
	// A multi-label model marks every label that applies.
	Chosen []bool
	// Cutoff, for two labels, is how far the second logit must exceed the first for its label to lead.
	Cutoff float32
	// Unread is the number of bytes at the end of Text that the model never saw.
	Unread int
	// Truncated is set if any of Text or Context was left out.
	Truncated bool
	// Err is a fault in this input alone.
	Err error
	// Score is set if the model gives no probabilities. It is a regression head's score, or a margin.
	// Independent says that any number of labels may be Chosen.
	// OpenClassifier sets these two, and a back end does not.
	Score       *float64
	Independent bool
}

// Predicted is the index of the label that the model gives. If they are Independent, it is the likeliest of those that apply, or else of all.
func (o Output) Predicted() int {
	best := -1
	for label, isChosen := range o.Chosen {
		if isChosen && (best < 0 || o.Logits[label] > o.Logits[best]) {
			best = label
		}
	}
	if best < 0 {
		return fmath.Argmax(o.Standing())
	}
	return best
}

// Standing is the Logits, measured from the Cutoff.
func (o Output) Standing() []float32 {
	if o.Cutoff == 0 {
		return o.Logits
	}
	return []float32{o.Logits[0], o.Logits[1] - o.Cutoff}
}

// Margin is a label's lead over the strongest other, in logits. Its sign says whether the label is predicted.
// So where the model's decision overrules its scores, it is close to 0, and keeps only their slope for a search to climb.
func (o Output) Margin(label int) float64 {
	const sliver = 1e-4
	lead := fmath.Margin(o.Standing(), label)
	switch isPredicted := o.Predicted() == label; {
	case isPredicted && lead < 0:
		return sliver / (1 - lead)
	case !isPredicted && lead > 0:
		return -sliver / (1 + lead)
	}
	return lead
}

// Probabilities are those of the labels. A model that gives a Score has none.
func (o Output) Probabilities() []float64 {
	switch {
	case o.Score != nil:
		return nil
	case o.Given != nil:
		return o.Given
	case !o.Independent:
		return fmath.Softmax(o.Logits)
	}
	all := make([]float64, len(o.Logits))
	for i, logit := range o.Logits {
		all[i] = 1 / (1 + fmath.Exp(-float64(logit)))
	}
	return all
}

// Chances are the Probabilities or, for a model that gives a Score, the softmax of its margins.
func (o Output) Chances() []float64 {
	if o.Score != nil {
		return fmath.Softmax(o.Standing())
	}
	return o.Probabilities()
}

// Confidence is the probability of one label, or nil for a model that gives a Score.
func (o Output) Confidence(label int) *float64 {
	if o.Score != nil {
		return nil
	}
	return new(o.Probabilities()[label])
}

// A Classifier labels texts.
type Classifier interface {
	Labels() []string
	// Classify returns one Output for each Input. An error stops the run, which can be resumed.
	Classify(context.Context, []Input) ([]Output, error)
}

// A Profile describes a model. It is fixed, never measured.
type Profile struct {
	// SecondsPerToken is about what a token costs on one core.
	SecondsPerToken float64
	// MaxTokens is the most that it reads of an input, or 0 if there is no limit.
	MaxTokens int
	// Concurrency is how many calls of a few dozen inputs keep it busy, if that is more than there are cores.
	Concurrency int
	// Batch, if not 0, is how many inputs a call should have, as for a GPU, whose calls cost much the same however few they have.
	// Small calls are then joined, and large ones cut. A second call is in flight only if it is full.
	Batch int
	// Sigmoid says that each logit gives a probability of its own, as in a single-logit or multi-label head.
	Sigmoid bool
	// Margins says that the logits only rank the labels, as an SVM's do, and give no probabilities.
	Margins bool
	// OnlyLabels says that it has no scores at all. Its Margins are then 1 for its label, and 0 for the others.
	OnlyLabels bool
	// UncheckedColumns says that the model did not name its scores, so they may be in another order than its labels.
	UncheckedColumns bool
	// Scheme reads gold labels. OpenClassifier sets it, and a back end does not.
	Scheme labels.Scheme
	// Unnumbered says that the order of its labels means nothing, so gold labels cannot go by index.
	Unnumbered bool
	// Int8 says that it can be opened with that Precision.
	Int8 bool
	// Reproducible promises the same bits for an input in any batch, on any machine.
	Reproducible bool
	// Revision changes whenever a registered back end's answers do, as a checksum of its weights would.
	// A classifier that has none is known by its answers to a few texts, which a job asks for each time.
	Revision string
	// Regression says that each logit is a score on a scale of its own, which OptionThreshold cuts.
	Regression bool
	// CostUnknown says that SecondsPerToken is only a guess, so no time is promised from it.
	CostUnknown bool
	// RequestTokens, if not 0, says that each input is a request, which is paid for by its tokens and about so many more.
	RequestTokens int
}

// A Profiler is a model that describes itself.
type Profiler interface {
	Profile() Profile
}

// ProfileOf returns the model's Profile. One that has none is taken to cost
// about as much as DistilBERT, and not to be reproducible.
func ProfileOf(model any) Profile {
	if p, ok := model.(Profiler); ok {
		return p.Profile()
	}
	return Profile{SecondsPerToken: 1e-3}
}
