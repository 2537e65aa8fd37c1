package models

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/engine"
	"github.com/drivel-go/drivel/internal/inference/tokenizer"
)

// referenceSpeed is the operations a second of the core that estimates assume.
const (
	referenceSpeed = 85e9
	int8Speedup    = 2.5
)

// native is a Hugging Face checkpoint on our own engine.
type native struct {
	model *engine.Model
	encoder
	speed float64
	// describesOnlyBase is that of its layout.
	describesOnlyBase bool
}

func openNative(ctx context.Context, spec Spec, task engine.Task) (*native, Spec, error) {
	f, err := openFiles(ctx, spec.URI)
	if err != nil {
		return nil, spec, err
	}
	return openNativeIn(ctx, f, spec, task)
}

func openNativeIn(ctx context.Context, f *files, spec Spec, task engine.Task) (*native, Spec, error) {
	if spec.Precision != "fp32" && spec.Precision != "int8" {
		return nil, spec, fault.Flag("precision", "is %q; it must be fp32 or int8", spec.Precision)
	}
	if cmp.Or(spec.Options[OptionDevice], "cpu") != "cpu" {
		return nil, spec, fault.Unsupported("drivel's own engine runs on CPUs; for --device %s, export the model to ONNX", spec.Options[OptionDevice])
	}
	n, err := loadNative(ctx, f, task, spec.Precision == "int8")
	if err != nil {
		return nil, spec, err
	}
	spec, err = f.pin(spec)
	return n, spec, err
}

func (l layout) readConfig(task engine.Task) (*engine.Config, error) {
	data, err := l.config.read("config.json")
	saved := l.config.glob("checkpoint-*")
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(saved) > 0:
		return nil, fault.Invalid("it has no config.json, but holds a Trainer's checkpoints; give one of them: %s", strings.Join(saved, ", "))
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.Invalid("it has no config.json; give a folder that save_pretrained wrote")
	case err != nil:
		return nil, err
	}
	config, err := engine.ParseConfig(data, task)
	// An adapter may bring the head that its base lacks.
	mayBringHead := l.adapter != nil && task == engine.Classify
	if err != nil || mayBringHead {
		return config, err
	}
	return config, config.CheckHead(task)
}

func tokenizerModel(d engine.Description) tokenizer.Model {
	major, _, _ := strings.Cut(d.SavedBy, ".")
	savedBy, _ := strconv.Atoi(major) // 0 stands for unknown
	return tokenizer.Model{Family: d.ModelType, Class: d.Tokenizer, SavedBy: savedBy}
}

func loadNative(ctx context.Context, f *files, task engine.Task, quantized bool) (*native, error) {
	l, err := layoutOf(ctx, f)
	if err != nil {
		return nil, err
	}
	config, err := l.readConfig(task)
	if err != nil {
		return nil, err
	}
	n := &native{speed: referenceSpeed, describesOnlyBase: l.describesOnlyBase()}
	if quantized {
		n.speed *= int8Speedup
	}
	if n.tokenizer, err = tokenizer.Load(l.tokenizer.readTokenizer, tokenizerModel(config.Description)); err != nil {
		return nil, err
	}
	// Embeddings may be padded a little.
	if n.tokenizer.Size > config.Vocabulary || n.tokenizer.Size < config.Vocabulary/4*3 {
		return nil, fault.Invalid("its tokenizer has %d tokens but its embeddings %d, so they are from different models, or a file is cut short",
			n.tokenizer.Size, config.Vocabulary)
	}
	if n.model, err = l.load(ctx, config, task, quantized); err != nil {
		return nil, err
	}
	if n.limit = n.model.MaxTokens(); n.tokenizer.MaxTokens > 0 {
		n.limit = min(n.limit, n.tokenizer.MaxTokens)
	}
	if task == engine.Embed {
		var trained struct {
			Limit int `json:"max_seq_length"`
		}
		if data, err := f.read("sentence_bert_config.json"); err == nil && json.Unmarshal(data, &trained) == nil && trained.Limit > 0 {
			n.limit = min(n.limit, trained.Limit)
		}
	}
	if n.limit < 8 {
		return nil, fault.Invalid("it reads only %d tokens of a text", n.limit)
	}
	return n, nil
}

func (n *native) Profile() Profile {
	return Profile{SecondsPerToken: n.model.Operations() / n.speed, Int8: true, MaxTokens: n.limit, Reproducible: true}
}
