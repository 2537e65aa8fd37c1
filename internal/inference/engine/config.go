package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/kernel"
)

// Config is the part of a model's config.json that the engine reads.
type Config struct {
	Description

	Vocabulary   int     `json:"vocab_size"`
	Positions    int     `json:"max_position_embeddings"`
	PositionKind string  `json:"position_embedding_type"`
	Types        int     `json:"type_vocab_size"`
	Padding      int     `json:"pad_token_id"`
	Embedding    int     `json:"embedding_size"`
	Hidden       int     `json:"hidden_size"`
	Inner        int     `json:"intermediate_size"`
	Layers       int     `json:"num_hidden_layers"`
	Heads        int     `json:"num_attention_heads"`
	Activation   string  `json:"hidden_act"`
	Epsilon      float32 `json:"layer_norm_eps"`
	Decoder      bool    `json:"is_decoder"`
	// AutoMap names the classes of the model's own code, by those of transformers that they stand in for.
	AutoMap      map[string]rawJSON `json:"auto_map"`
	Quantization map[string]rawJSON `json:"quantization_config"`

	distilBERTConfig
	albertConfig
	deBERTaConfig
	modernBERTConfig
}

// A Description is what config.json says of any model, whatever runs it.
type Description struct {
	ModelType     string        `json:"model_type"`
	Architectures []string      `json:"architectures"`
	Labels        map[int]Label `json:"id2label"`
	ProblemType   string        `json:"problem_type"`
	Finetuned     string        `json:"finetuning_task"`
	Tokenizer     string        `json:"tokenizer_class"`
	SavedBy       string        `json:"transformers_version"`
}

// A Label is saved as a string or, if it was one in Python, as a number or a boolean.
type Label string

// UnmarshalJSON takes any of those.
func (l *Label) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"', '[', '{', 'n':
		return json.Unmarshal(data, (*string)(l))
	}
	*l = Label(data)
	return nil
}

type rawJSON = json.RawMessage

// A family builds one architecture from its tensors. Only prefix, encoder and heads are needed.
type family struct {
	// prefix starts the names of the encoder's tensors, unless it was saved without a head.
	prefix  string
	encoder func(w weights) encoder
	heads   map[Task]func(w weights) head

	// defaults comes before config.json is read, and rename after.
	defaults, rename func(*Config)
	// refuse names a setting that is not supported.
	refuse          func(*Config) string
	unusedPositions func(*Config) int
	// averages says that the classifier reads the mean of all tokens.
	averages       func(*Config) bool
	optionalBiases bool
}

var families = map[string]family{
	"albert": albert, "bert": bert, "camembert": roBERTa, "deberta-v2": deBERTa, "distilbert": distilBERT,
	"electra": electra, "modernbert": modernBERT, "roberta": roBERTa, "xlm-roberta": roBERTa,
}

var activations = map[string]func([]float32){
	"gelu":              kernel.GELU,
	"gelu_new":          kernel.GELUTanh,
	"gelu_fast":         kernel.GELUTanh,
	"gelu_pytorch_tanh": kernel.GELUTanh,
	"relu":              relu,
}

// These are far above any encoder's. They bound what no tensor's shape vouches for.
const (
	mostPositions = 1 << 17
	mostLayers    = 256
)

// ParseConfig reads config.json, and refuses a model that cannot do the task
// before its weights are fetched. It does not ask whether the model has the task's head.
func ParseConfig(data []byte, task Task) (*Config, error) {
	c := &Config{Types: 2, Activation: "gelu", Epsilon: 1e-12}
	if err := json.Unmarshal(data, &c.Description); err != nil {
		return nil, fault.Invalid("config.json: %w", err)
	}
	f, ok := families[c.ModelType]
	if !ok {
		return nil, fault.Unsupported("its architecture is %q; the engine runs %s, and any other classifier can be exported to ONNX", c.ModelType, list(families))
	}
	if f.defaults != nil {
		f.defaults(c)
	}
	if err := json.Unmarshal(data, c); err != nil {
		return nil, fault.Invalid("config.json: %w", err)
	}
	if f.rename != nil {
		f.rename(c)
	}
	c.Embedding = cmp.Or(c.Embedding, c.Hidden)
	switch {
	case min(c.Vocabulary, c.Positions, c.Embedding, c.Hidden, c.Inner, c.Layers, c.Heads, c.Padding+1) < 1 || c.Hidden%c.Heads != 0:
		return nil, fault.Invalid("config.json lacks the model's sizes, or they do not fit together")
	case c.Positions > mostPositions || c.Layers > mostLayers:
		return nil, fault.Invalid("config.json claims %d layers and %d positions; the limits are %d and %d", c.Layers, c.Positions, mostLayers, mostPositions)
	case c.hasOwnCode(task):
		return nil, fault.Unsupported("its config.json has an auto_map, which names code of its own; drivel runs none")
	case len(c.Quantization) > 0:
		return nil, fault.Unsupported("its config.json has a quantization_config; the engine takes weights that are not quantised")
	case activations[c.Activation] == nil:
		return nil, fault.Unsupported("its activation is %q; the engine has %s", c.Activation, list(activations))
	case c.Decoder:
		return nil, fault.Unsupported("it is a decoder; the engine runs encoders")
	case cmp.Or(c.PositionKind, "absolute") != "absolute":
		return nil, fault.Unsupported("its positions are %q; the engine has absolute ones for %s", c.PositionKind, c.ModelType)
	case f.refuse != nil && f.refuse(c) != "":
		return nil, fault.Unsupported("it has %s, which the engine lacks for %s; export it to ONNX", f.refuse(c), c.ModelType)
	}
	return c, nil
}

// CheckHead refuses a model that was plainly saved without the task's head.
func (c *Config) CheckHead(task Task) error {
	switch {
	case task == Classify && !c.mayClassify(), task == FillMask && c.is("ForSequenceClassification"):
		return c.noHead(task)
	case task == FillMask && families[c.ModelType].heads[task] == nil:
		return fault.Invalid("the engine has no masked-LM head for %s; the masked LM need not be of the classifier's family", c.ModelType)
	}
	return nil
}

func (c *Config) hasOwnCode(task Task) bool {
	class := map[Task]string{Classify: "AutoModelForSequenceClassification", FillMask: "AutoModelForMaskedLM"}[task]
	return c.AutoMap[class] != nil || c.AutoMap["AutoModel"] != nil
}

func when(condition bool, s string) string {
	if condition {
		return s
	}
	return ""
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
