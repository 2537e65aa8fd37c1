package models

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/engine"
	"github.com/drivel-go/drivel/internal/fault"
)

type nativeClassifier struct {
	*native
	labels []string
}

func openClassifier(ctx context.Context, spec Spec) (Classifier, Spec, error) {
	n, spec, err := openNative(ctx, spec, engine.Classify)
	if err != nil {
		return nil, spec, err
	}
	outputs, named := n.model.Outputs(), n.model.Labels
	if problem := n.model.ProblemType; outputs < 2 || problem != "" && problem != "single_label_classification" {
		return nil, spec, fault.Invalid("its head is for %s; give a model that picks one of two or more labels", cmp.Or(problem, "a single score"))
	}
	if len(named) > 0 && len(named) != outputs {
		return nil, spec, fault.Invalid("config.json names %d labels, but its head has %d", len(named), outputs)
	}
	labels := make([]string, outputs)
	for i := range labels {
		labels[i] = cmp.Or(named[i], fmt.Sprintf("LABEL_%d", i))
	}
	return &nativeClassifier{n, labels}, spec, nil
}

func (c *nativeClassifier) Labels() []string { return c.labels }

func (c *nativeClassifier) Classify(ctx context.Context, inputs []Input) ([]Output, error) {
	texts, outputs := make([]engine.Sequence, len(inputs)), make([]Output, len(inputs))
	for i, in := range inputs {
		texts[i], outputs[i] = c.encode(in)
	}
	return outputs, c.model.Run(ctx, texts, func(i int, logits []float32) { outputs[i].Logits = slices.Clone(logits) })
}
