package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/checkpoint"
	"github.com/drivel-go/drivel/internal/inference/engine"
)

func describeHead(d engine.Description, outputs int) (head, error) {
	if len(d.Labels) > 0 && len(d.Labels) != outputs {
		return head{}, fault.Invalid("config.json names %d labels, but its head has %d", len(d.Labels), outputs)
	}
	task := strings.ToLower(d.Finetuned)
	h := head{
		labels:     make([]string, outputs),
		sigmoid:    outputs == 1 || d.ProblemType == "multi_label_classification",
		regression: d.ProblemType == "regression" || task == "stsb" || task == "sts-b",
	}
	for i := range h.labels {
		h.labels[i] = cmp.Or(string(d.Labels[i]), fmt.Sprintf("LABEL_%d", i))
	}
	return h, nil
}

// openClassifier chooses the back end.
func openClassifier(ctx context.Context, spec Spec) (Classifier, Spec, error) {
	if err := spec.checkBackEndOptions(); err != nil {
		return nil, spec, err
	}
	suffix := strings.ToLower(path.Ext(spec.URI))
	switch {
	case isURL(spec.URI):
		return openEndpoint(ctx, spec)
	case strings.HasPrefix(spec.URI, pythonPrefix):
		return openPython(ctx, spec)
	case suffix == ".onnx":
		return openONNX(ctx, spec)
	case slices.Contains(pickleSuffixes, suffix):
		return nil, spec, refusePickle(spec.URI)
	case suffix == ".py", strings.Contains(spec.URI, ".py:"):
		return nil, spec, fault.Invalid("give a model in Python as py:FILE.py:NAME, where NAME is the model or function in that file")
	case isFastTextFile(spec.URI):
		f, name, err := openOneFile(ctx, spec.URI)
		if err != nil {
			return nil, spec, err
		}
		return openFastText(f, name, spec)
	}
	return openFolder(ctx, spec)
}

// checkBackEndOptions refuses those that are for another kind of model.
func (s Spec) checkBackEndOptions() error {
	hasLimits := s.HTTP != HTTPLimits{TokenVariable: s.HTTP.TokenVariable}
	hasChatOptions := s.Options[OptionPrompt] != "" || s.Options[OptionServedModel] != "" || s.Options[OptionFields] != ""
	hasHTTPOptions := s.Options[OptionAPI] != "" || s.Options[OptionMaxWords] != ""
	var c fault.Checks
	c.Require(isURL(s.URI) || !hasLimits && !hasHTTPOptions, "the --http- flags are only for a model behind a URL")
	c.Require(s.Options[OptionAPI] == chatAPI || !hasChatOptions, "--prompt, --http-model and --http-fields are only for --http-api openai")
	c.Require(strings.HasPrefix(s.URI, pythonPrefix) || !s.Python.isSet(), "the --python flags and --model-file are only for a model given as py:FILE.py:NAME")
	return c.Err()
}

// requireHead is for a back end that cannot tell a softmax from sigmoids. The likeliest label is the same either way, but whether a target label applies is not.
func (s Spec) requireHead(why string) error {
	if s.Options[OptionHead] != "" || s.Options[OptionTargetLabel] == "" {
		return nil
	}
	return fault.InFlag("head", fault.Invalid("%s; give --head softmax if the model chooses one label, or --head sigmoid if it scores each on its own", why))
}

// requireOwnArithmetic is for a back end that chooses its precision and device itself.
func (s Spec) requireOwnArithmetic(what string) error {
	if s.Precision != "fp32" || s.Options[OptionDevice] != "" {
		return fault.Invalid("--precision and --device are not for %s", what)
	}
	return nil
}

// openFolder opens a folder or a Hub repository, which mostly holds a Hugging Face model.
func openFolder(ctx context.Context, spec Spec) (Classifier, Spec, error) {
	f, err := openFiles(ctx, spec.URI)
	if err != nil {
		return nil, spec, err
	}
	if !f.has("config.json", checkpoint.AdapterFile) {
		name, err := fastTextIn(f)
		if err != nil {
			return nil, spec, err
		}
		if name != "" {
			return openFastText(f, name, spec)
		}
	}
	n, spec, err := openNativeIn(ctx, f, spec, engine.Classify)
	if err != nil {
		return nil, spec, withWayOn(f, err)
	}
	c := &nativeClassifier{native: n}
	if n.describesOnlyBase {
		c.head, err = adapterHead(ctx, n.model.Description, n.model.Outputs(), spec)
	} else {
		c.head, err = describeHead(n.model.Description, n.model.Outputs())
	}
	return c, spec, err
}

const throughPython = "it can run in your own Python, as --model py:FILE.py:NAME (see docs/models.md)"

// withWayOn says what else to give, for a folder that the engine cannot run.
func withWayOn(f *files, err error) error {
	if !errors.Is(err, fault.ErrInvalid) || fault.FlagOf(err) != "" {
		return err
	}
	hasWeights := len(f.glob("*.safetensors", "pytorch_model*.bin")) > 0
	if own := f.glob("*.onnx", "onnx/*.onnx", "*.ftz", "*.bin"); len(own) > 0 && !hasWeights {
		own = slices.DeleteFunc(own, func(name string) bool { return name == "training_args.bin" || name == "adapter_model.bin" })
		if len(own) > 0 {
			return fault.Invalid("it holds no Hugging Face weights; give the model's own file, %s", filepath.Join(f.uri, own[0]))
		}
	}
	if len(f.glob("model_head.pkl")) > 0 {
		return fault.Invalid("it is a SetFit model, whose head is a pickle; %s", throughPython)
	}
	if errors.Is(err, fault.ErrUnsupported) {
		return fmt.Errorf("%w; %s", err, throughPython)
	}
	return err
}

type nativeClassifier struct {
	*native
	head
}

func (c *nativeClassifier) Profile() Profile { return c.describe(c.native.Profile()) }

func (c *nativeClassifier) Classify(ctx context.Context, inputs []Input) ([]Output, error) {
	texts, outputs := c.encodeAll(inputs)
	return outputs, c.model.Run(ctx, texts, func(i int, logits []float32) { outputs[i].Logits = slices.Clone(logits) })
}
