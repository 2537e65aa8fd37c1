// Package classify is the Beam transform that runs a classifier over batches of texts.
package classify

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Params configure Apply.
type Params struct {
	// Model should come from models.ResolveClassifier.
	Model models.Spec
	// Scout, if it has a URI, is a cheaper form of Model that screens the trials of
	// probes. Those that it finds far from flipping get no Confidence.
	Scout models.Spec
}

// Apply labels each text of each batch, on all of a worker's cores. A batch
// keeps its key and its order, and a row that cannot be classified says why.
// Probes get a verdict on their original and on each trial.
//
//	KV<string, []schemas.Row> → KV<string, []schemas.Prediction>
//	KV<string, []schemas.Probe> → KV<string, []schemas.Probe>
func Apply(s beam.Scope, in beam.PCollection, p Params) (beam.PCollection, error) {
	var c fault.Checks
	c.Require(p.Model.URI != "", "classify: Model is empty")
	var fn any = &probesFn{p}
	if element.Require[schemas.Probe]("classify", in) != nil {
		fn = &rowsFn{Params: p}
		c.Add(element.Require[schemas.Row]("classify", in))
	}
	if err := c.Err(); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s.Scope("classify"), fn, in), nil
}

func init() { beam.RegisterDoFn(&rowsFn{}) }

type rowsFn struct {
	Params
	model models.Classifier
}

func (f *rowsFn) ProcessElement(ctx context.Context, key string, rows []schemas.Row) (string, []schemas.Prediction, error) {
	predictions, err := f.predict(ctx, rows)
	return key, predictions, fault.Mark(err)
}

func (f *rowsFn) predict(ctx context.Context, rows []schemas.Row) ([]schemas.Prediction, error) {
	if f.model == nil {
		model, err := models.OpenClassifier(ctx, f.Model)
		if err != nil {
			return nil, err
		}
		f.model = score.Remember(score.Shared(ctx, model))
	}
	results, err := score.Rows(ctx, f.model, rows, func(n int) { progress.Add(ctx, progress.Rows, n) })
	if err != nil {
		return nil, err
	}
	predictions := make([]schemas.Prediction, len(rows))
	labels := f.model.Labels()
	var answered, faults int64
	for i, r := range results {
		predictions[i].Example = r.Example
		switch r.Status {
		case schemas.StatusOK:
			answered++
			fill(&predictions[i], r.Output, labels)
		case schemas.StatusError:
			faults++
		}
	}
	element.CountRows(ctx, int64(len(rows)), faults)
	element.CountQueries(ctx, answered)
	return predictions, nil
}

func fill(p *schemas.Prediction, o models.Output, labels []string) {
	p.Probabilities = o.Probabilities()
	p.Score = o.Score
	p.Truncated = new(o.Truncated)
	top := o.Predicted()
	if last := len(labels) - 1; labels[last] == models.Abstained {
		p.Probabilities = p.Probabilities[:last]
		if top == last {
			p.Confidence = new(p.Probabilities[fmath.Argmax(o.Logits[:last])])
			return
		}
	}
	if o.Independent {
		for i, label := range labels {
			p.Labels = append(p.Labels, schemas.LabelProbability{Label: label, Probability: p.Probabilities[i], Applies: o.Chosen[i]})
		}
		if !p.Labels[top].Applies {
			return
		}
	}
	p.Predicted = new(labels[top])
	if p.Probabilities != nil {
		p.Confidence = new(p.Probabilities[top])
	}
}
