package models

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/checkpoint"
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
}

func openNative(ctx context.Context, spec Spec, task engine.Task) (*native, Spec, error) {
	if spec.Precision != "fp32" && spec.Precision != "int8" {
		return nil, spec, fault.Flag("precision", "is %q; it must be fp32 or int8", spec.Precision)
	}
	if cmp.Or(spec.Options[OptionDevice], "cpu") != "cpu" {
		return nil, spec, fault.Invalid("drivel's own engine runs on CPUs; for --device %s, export the model to ONNX", spec.Options[OptionDevice])
	}
	f, err := openFiles(ctx, spec.URI)
	if err != nil {
		return nil, spec, err
	}
	n, err := loadNative(ctx, f, task, spec.Precision == "int8")
	if err != nil {
		return nil, spec, err
	}
	spec, err = f.pin(spec)
	return n, spec, err
}

func loadNative(ctx context.Context, f *files, task engine.Task, quantized bool) (*native, error) {
	data, err := f.read("config.json")
	if errors.Is(err, fs.ErrNotExist) {
		if saved, _ := fs.Glob(os.DirFS(f.uri), "checkpoint-*"); len(saved) > 0 {
			return nil, fault.Invalid("it has no config.json, but holds a Trainer's checkpoints; give one of them: %s", strings.Join(saved, ", "))
		}
		return nil, fault.Invalid("it has no config.json; give a folder that save_pretrained wrote")
	} else if err != nil {
		return nil, err
	}
	config, err := engine.ParseConfig(data, task)
	if err == nil && task == engine.Classify {
		err = checkTask(config.Description)
	}
	if err != nil {
		return nil, err
	}
	n := &native{speed: referenceSpeed}
	if quantized {
		n.speed *= int8Speedup
	}
	if n.tokenizer, err = tokenizer.Load(f.readTokenizer, config.ModelType); err != nil {
		return nil, err
	}
	// Embeddings may be padded a little.
	if n.tokenizer.Size > config.Vocabulary || n.tokenizer.Size < config.Vocabulary/4*3 {
		return nil, fault.Invalid("its tokenizer has %d tokens but its embeddings %d, so they are from different models, or a file is cut short",
			n.tokenizer.Size, config.Vocabulary)
	}
	weights, err := checkpoint.Open(f.locate)
	if err != nil {
		return nil, err
	}
	defer weights.Close()
	if n.model, err = engine.Load(ctx, config, weights.Tensors, task, quantized); err != nil {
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
