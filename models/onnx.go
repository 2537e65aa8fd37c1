package models

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/engine"
	"github.com/drivel-go/drivel/internal/inference/onnx"
	"github.com/drivel-go/drivel/internal/inference/tokenizer"
	"github.com/drivel-go/drivel/internal/store"
)

type onnxClassifier struct {
	encoder
	head
	session *onnx.Session
	device  onnx.Device
	size    int64
}

// Profile prices a token at two operations for each four bytes of weights.
func (c *onnxClassifier) Profile() Profile {
	seconds := float64(c.size) / 2 / referenceSpeed / c.device.Speedup
	return c.describe(Profile{SecondsPerToken: seconds, CostUnknown: c.device.Speedup != 1, Batch: c.device.Texts, MaxTokens: c.limit})
}

func openONNX(ctx context.Context, spec Spec) (Classifier, Spec, error) {
	if spec.Precision != "fp32" {
		return nil, spec, fault.Flag("precision", "is for drivel's own engine; an ONNX graph has the precision that it was exported in")
	}
	f, path, err := filesBeside(ctx, spec.URI)
	if err != nil {
		return nil, spec, err
	}
	device := cmp.Or(spec.Options[OptionDevice], "cpu")
	c := &onnxClassifier{device: onnx.Devices[device]}
	for _, weights := range f.used {
		if info, err := os.Stat(weights); err == nil {
			c.size += info.Size()
		}
	}
	if c.session, err = onnx.Open(path, device); err != nil {
		return nil, spec, err
	}
	var config struct {
		engine.Description
		Positions int `json:"max_position_embeddings"`
	}
	if data, err := f.read("config.json"); err == nil {
		if err := json.Unmarshal(data, &config); err != nil {
			return nil, spec, fault.Invalid("config.json: %w", err)
		}
	}
	if c.tokenizer, err = tokenizer.Load(f.read, tokenizerModel(config.Description)); err != nil {
		return nil, spec, err
	}
	// RoBERTa and its kin cannot use their first two positions.
	if c.limit = cmp.Or(c.tokenizer.MaxTokens, 512); config.Positions > 8 && c.limit > config.Positions {
		c.limit = config.Positions - 2
	}
	text, _ := c.encode(harmless)
	c.session.TryPadding(text)
	outputs, err := c.run(ctx, harmless)
	if err != nil {
		return nil, spec, fault.Invalid("%w", err)
	}
	if c.head, err = describeHead(config.Description, len(outputs[0].Logits)); err != nil {
		return nil, spec, err
	}
	spec, err = f.pin(spec)
	return c, spec, err
}

// filesBeside looks in a graph's folder and, for the Hub's onnx/model.onnx, in the one above.
func filesBeside(ctx context.Context, graph string) (*files, string, error) {
	if _, err := os.Stat(graph); err != nil && !store.InBucket(graph) {
		return nil, "", fault.Invalid("there is no such file")
	}
	folder, name := filepath.Split(graph)
	f, err := openFiles(ctx, cmp.Or(folder, "."))
	if err != nil {
		return nil, "", err
	}
	if above, nested := strings.CutSuffix(filepath.ToSlash(f.uri), "/onnx"); nested {
		outer, err := openFiles(ctx, above)
		if err != nil {
			return nil, "", err
		}
		inner := f.find
		f.find = func(name string) (string, error) {
			if path, err := inner(name); !errors.Is(err, fs.ErrNotExist) {
				return path, err
			}
			return outer.find(name)
		}
	}
	f.uri += "/" + name
	for _, suffix := range []string{".data", "_data"} { // large graphs keep their weights apart
		if _, err := f.locate(name + suffix); err == nil && store.InBucket(graph) {
			return nil, "", fault.Invalid("a graph in a bucket must hold its own weights, and this has them in %s", name+suffix)
		}
	}
	path, err := f.locate(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = fault.Invalid("there is no such file")
	}
	return f, path, err
}

var harmless = Input{Text: "This is a test, with enough words for any filter."}

// Classify blames a failure on single inputs, such as one too short for the graph, as long as a harmless one still runs.
func (c *onnxClassifier) Classify(ctx context.Context, inputs []Input) ([]Output, error) {
	outputs, err := c.run(ctx, inputs...)
	if err == nil {
		return outputs, nil
	}
	for i, in := range inputs {
		if one, refusal := c.run(ctx, in); refusal == nil {
			outputs[i] = one[0]
		} else if _, err := c.run(ctx, harmless); err == nil {
			outputs[i].Err = refusal
		} else {
			return nil, err
		}
	}
	return outputs, nil
}

func (c *onnxClassifier) run(ctx context.Context, inputs ...Input) ([]Output, error) {
	texts, outputs := c.encodeAll(inputs)
	return outputs, c.session.Run(ctx, texts, func(i int, logits []float32) { outputs[i].Logits = logits })
}
