package models

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/engine"
)

// A head is the outputs of a built-in back end.
type head struct {
	labels []string
	// sigmoid says that each label has a probability of its own.
	sigmoid bool
}

func (h head) Labels() []string { return h.labels }

// checkTask refuses a model whose output is a quantity.
func checkTask(d engine.Description) error {
	if task := strings.ToLower(d.Finetuned); d.ProblemType == "regression" || task == "stsb" || task == "sts-b" {
		return fault.Invalid("it has a regression head, which gives a quantity and no label; give a classifier")
	}
	return nil
}

func describeHead(d engine.Description, outputs int) (head, error) {
	if len(d.Labels) > 0 && len(d.Labels) != outputs {
		return head{}, fault.Invalid("config.json names %d labels, but its head has %d", len(d.Labels), outputs)
	}
	h := head{make([]string, outputs), outputs == 1 || d.ProblemType == "multi_label_classification"}
	for i := range h.labels {
		h.labels[i] = cmp.Or(d.Labels[i], fmt.Sprintf("LABEL_%d", i))
	}
	return h, nil
}

func openClassifier(ctx context.Context, spec Spec) (Classifier, Spec, error) {
	switch {
	case isURL(spec.URI):
		return openEndpoint(ctx, spec)
	case spec.HTTP != HTTPLimits{TokenVariable: spec.HTTP.TokenVariable} || spec.Options[OptionAPI]+spec.Options[OptionMaxWords] != "":
		return nil, spec, fault.Invalid("the --http- flags are only for a model behind a URL")
	case strings.HasSuffix(strings.ToLower(spec.URI), ".onnx"):
		return openONNX(ctx, spec)
	}
	n, spec, err := openNative(ctx, spec, engine.Classify)
	if err != nil {
		return nil, spec, err
	}
	h, err := describeHead(n.model.Description, n.model.Outputs())
	return &nativeClassifier{n, h}, spec, err
}

type nativeClassifier struct {
	*native
	head
}

func (c *nativeClassifier) Profile() Profile {
	p := c.native.Profile()
	p.Sigmoid = c.sigmoid
	return p
}

func (c *nativeClassifier) Classify(ctx context.Context, inputs []Input) ([]Output, error) {
	texts, outputs := c.encodeAll(inputs)
	return outputs, c.model.Run(ctx, texts, func(i int, logits []float32) { outputs[i].Logits = slices.Clone(logits) })
}
