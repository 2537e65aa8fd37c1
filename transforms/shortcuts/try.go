package shortcuts

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/score"
	method "github.com/drivel-go/drivel/internal/method/shortcuts"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// A Batch is texts for the classifier and the embedder and, after Try, their answers.
type Batch struct{ box[method.Batch] }

// Try puts each batch to the models, and keeps its key.
//
//	KV<string, Batch> → KV<string, Batch>
func Try(s beam.Scope, batches beam.PCollection, p Params) (beam.PCollection, error) {
	if err := p.check(element.RequireKeyed[Batch]("shortcuts", batches)); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s.Scope("try"), &tryFn{p.Model, p.Scout, p.Embedder}, batches), nil
}

func init() {
	coder.RegisterLarge(Batch{})
	beam.RegisterDoFn(&tryFn{})
}

type tryFn struct{ Model, Scout, Embedder models.Spec }

func (f *tryFn) ProcessElement(ctx context.Context, key string, b Batch) (string, Batch, error) {
	tried, err := f.try(ctx, b.value)
	return key, Batch{boxed(tried)}, fault.Mark(err)
}

func (f *tryFn) try(ctx context.Context, b method.Batch) (method.Batch, error) {
	screen, err := score.OpenScreen(ctx, f.Model, f.Scout)
	if err != nil {
		return b, err
	}
	b.Passes, err = method.Classify(ctx, screen, b, func(n int) { progress.Add(ctx, progress.Calls, n) })
	if err != nil {
		return b, err
	}
	element.CountQueries(ctx, b.Calls())
	if len(b.Embeddings) == 0 {
		return b, nil
	}
	embedder, err := models.OpenEmbedder(ctx, f.Embedder)
	if err != nil {
		return b, err
	}
	b.Embeddings, err = method.Embed(ctx, embedder, b.Embeddings)
	return b, err
}
