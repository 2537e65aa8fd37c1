package models

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/sent"
)

// guarded holds any back end to the Classifier contract, so that nothing
// downstream checks it again.
type guarded struct {
	Classifier
	// uri is what its texts are counted under.
	uri string
}

// selfCounting is a back end that may send one text several times.
type selfCounting interface{ countsItself() }

func (g guarded) Profile() Profile { return ProfileOf(g.Classifier) }

func (g guarded) Classify(ctx context.Context, inputs []Input) ([]Output, error) {
	if len(inputs) == 0 {
		return nil, nil
	}
	if _, counts := g.Classifier.(selfCounting); !counts {
		sent.To(ctx).Add(g.uri, len(inputs))
	}
	outputs, err := g.Classifier.Classify(ctx, inputs)
	if err != nil {
		return nil, err
	}
	if len(outputs) != len(inputs) {
		return nil, fmt.Errorf("the model gave %d answers to %d texts", len(outputs), len(inputs))
	}
	labels := len(g.Labels())
	for i := range outputs {
		switch o := &outputs[i]; {
		case o.Err != nil:
		case len(o.Logits) != labels:
			return nil, fmt.Errorf("the model gave %d scores for %d labels", len(o.Logits), labels)
		case o.Given != nil && len(o.Given) != labels, o.Chosen != nil && len(o.Chosen) != labels:
			return nil, fmt.Errorf("the model's Given or Chosen has no entry for each of its %d labels", labels)
		case o.Cutoff != 0 && labels != 2:
			return nil, fmt.Errorf("the model gave a cutoff with %d labels; it is only for two", labels)
		case !finite(o.Logits):
			*o = Output{Err: errors.New("the model gave a score that is NaN or infinite")}
		default:
			o.Unread = min(max(o.Unread, 0), len(inputs[i].Text))
			o.Truncated = o.Truncated || o.Unread > 0
		}
	}
	return outputs, nil
}

func finite(values []float32) bool {
	return !slices.ContainsFunc(values, func(z float32) bool { return !(math.Abs(float64(z)) <= math.MaxFloat32) })
}
