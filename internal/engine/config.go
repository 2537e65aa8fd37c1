package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/kernel"
)

// Config is the part of a model's config.json that the engine reads.
type Config struct {
	ModelType     string         `json:"model_type"`
	Architectures []string       `json:"architectures"`
	Labels        map[int]string `json:"id2label"`
	ProblemType   string         `json:"problem_type"`
	Finetuned     string         `json:"finetuning_task"`

	Vocabulary   int     `json:"vocab_size"`
	Positions    int     `json:"max_position_embeddings"`
	PositionKind string  `json:"position_embedding_type"`
	Types        int     `json:"type_vocab_size"`
	Hidden       int     `json:"hidden_size"`
	Inner        int     `json:"intermediate_size"`
	Layers       int     `json:"num_hidden_layers"`
	Heads        int     `json:"num_attention_heads"`
	Activation   string  `json:"hidden_act"`
	Epsilon      float32 `json:"layer_norm_eps"`
	Decoder      bool    `json:"is_decoder"`

	distilBERTConfig
}

// A family builds one architecture from its tensors.
type family struct {
	// prefix starts the names of the encoder's tensors, unless it was saved without a head.
	prefix  string
	encoder func(w weights) encoder
	heads   map[Task]func(w weights) head
}

var families = map[string]family{
	"bert":       bert,
	"distilbert": distilBERT,
}

var activations = map[string]func([]float32){
	"gelu":              kernel.GELU,
	"gelu_new":          kernel.GELUTanh,
	"gelu_fast":         kernel.GELUTanh,
	"gelu_pytorch_tanh": kernel.GELUTanh,
	"relu":              relu,
}

// ParseConfig reads config.json, and refuses a model that cannot do the task
// before its weights are fetched.
func ParseConfig(data []byte, task Task) (*Config, error) {
	c := &Config{Types: 2, Activation: "gelu", Epsilon: 1e-12}
	var kind struct {
		ModelType string `json:"model_type"`
	}
	if err := json.Unmarshal(data, &kind); err != nil {
		return nil, fault.Invalid("config.json: %w", err)
	}
	if _, ok := families[kind.ModelType]; !ok {
		return nil, fault.Invalid("its architecture is %q; the engine runs %s", kind.ModelType, list(families))
	}
	if err := json.Unmarshal(data, c); err != nil {
		return nil, fault.Invalid("config.json: %w", err)
	}
	c.renameDistilBERT()
	switch {
	case min(c.Vocabulary, c.Positions, c.Hidden, c.Inner, c.Layers, c.Heads) < 1 || c.Hidden%c.Heads != 0:
		return nil, fault.Invalid("config.json lacks the model's sizes, or they do not fit together")
	case activations[c.Activation] == nil:
		return nil, fault.Invalid("its activation is %q; the engine has %s", c.Activation, list(activations))
	case c.Decoder:
		return nil, fault.Invalid("it is a decoder; the engine runs encoders")
	case cmp.Or(c.PositionKind, "absolute") != "absolute":
		return nil, fault.Invalid("its positions are %q; the engine has absolute ones for %s", c.PositionKind, c.ModelType)
	case task == Classify && !c.mayClassify(), task == FillMask && c.is("ForSequenceClassification"), families[c.ModelType].heads[task] == nil:
		return nil, c.noHead(task)
	}
	return c, nil
}

func (c *Config) is(suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(s string) bool { return strings.Contains(strings.Join(c.Architectures, " "), s) })
}

func (c *Config) mayClassify() bool {
	if len(c.Architectures) == 0 || c.is("ForSequenceClassification") {
		return true
	}
	// Old fine-tunes kept the name of their base, so labels are reason enough to look at the tensors.
	return !c.is("ForTokenClassification", "ForQuestionAnswering", "ForMultipleChoice") && (len(c.Labels) > 0 || c.Finetuned != "")
}

func (c *Config) noHead(task Task) error {
	found := fmt.Sprintf("it is a %s", cmp.Or(strings.Join(c.Architectures, " and "), c.ModelType+" checkpoint"))
	return fault.Invalid("%s, with no trained %s", found, map[Task]string{
		Classify: "sequence-classification head; give a model that was fine-tuned to classify whole texts",
		FillMask: "masked-LM head; give a base model, such as distilbert/distilbert-base-uncased",
	}[task])
}

func list[V any](m map[string]V) string { return strings.Join(slices.Sorted(maps.Keys(m)), ", ") }
