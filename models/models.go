// Package models defines what drivel asks of a model, and opens models by Hub
// name, folder or registered URI scheme.
//
// Every model is safe for concurrent use. The interfaces here never gain methods.
package models

import (
	"context"

	"github.com/drivel-go/drivel/internal/fmath"
)

// A Spec names a model. It travels in job graphs and manifests, so it never
// holds a secret.
type Spec struct {
	// URI is a Hub name with an optional @revision, a folder, an .onnx file, an
	// HTTP URL, or a registered scheme://….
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
}

// Keys of Options. The first three apply to every classifier.
const (
	// OptionLabelNames renames the outputs, in order, with commas between. The model's own names only set their order.
	OptionLabelNames = "label_names"
	// OptionTargetLabel makes the labels "not NAME" and "NAME", unless the model chooses between just two.
	OptionTargetLabel = "target_label"
	// OptionThreshold is the probability above which the target label is predicted.
	OptionThreshold = "threshold"
	// OptionDevice is where an ONNX graph runs: "cpu" or "cuda".
	OptionDevice = "device"
	// OptionAPI is an endpoint's format: "hf" or "tei".
	OptionAPI = "api"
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
	// Cutoff, for two labels, is how far the second logit must exceed the first for its label to be predicted.
	Cutoff float32
	// Unread is the number of bytes at the end of Text that the model never saw.
	Unread int
	// Truncated is set if any of Text or Context was left out.
	Truncated bool
	// Err is a fault in this input alone.
	Err error
}

// Predicted is the index of the label that the model gives.
func (o Output) Predicted() int { return fmath.Argmax(fmath.Handicap(o.Logits, o.Cutoff)) }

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
	// Sigmoid says that each logit gives a probability of its own, as in a single-logit or multi-label head.
	Sigmoid bool
	// Synonyms map other names for gold labels, in lower case, to its own.
	Synonyms map[string]string
	// Unnumbered says that the order of its labels means nothing, so gold labels cannot go by index.
	Unnumbered bool
	// Int8 says that it can be opened with that Precision.
	Int8 bool
	// Reproducible promises the same bits for an input in any batch, on any machine.
	Reproducible bool
	// Revision changes whenever a registered back end's answers do, as a checksum of its weights would.
	// A classifier that has none is known by its answers to a few texts, which a job asks for each time.
	Revision string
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
