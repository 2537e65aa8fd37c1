// Package similarity is the Beam transform that measures how much of a text's meaning its rubbish keeps.
package similarity

import (
	"context"
	"math"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Params configure Apply.
type Params struct {
	// Model should come from models.ResolveEmbedder.
	Model models.Spec
}

// Apply sets Similarity on each row that has rubbish: the cosine of the two
// texts' embeddings. A pair's first text, which they share, is left out.
//
//	KV<string, []schemas.Rubbish> → KV<string, []schemas.Rubbish>
func Apply(s beam.Scope, in beam.PCollection, p Params) (beam.PCollection, error) {
	var c fault.Checks
	c.Require(p.Model.URI != "", "similarity: Model is empty")
	c.Add(element.Require[schemas.Rubbish]("similarity", in))
	if err := c.Err(); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s.Scope("similarity"), &compareFn{p}, in), nil
}

func init() { beam.RegisterDoFn(&compareFn{}) }

type compareFn struct{ Params }

func (f *compareFn) ProcessElement(ctx context.Context, key string, rows []schemas.Rubbish) (string, []schemas.Rubbish, error) {
	rows = slices.Clone(rows)
	return key, rows, fault.Mark(f.compare(ctx, rows))
}

func (p Params) compare(ctx context.Context, rows []schemas.Rubbish) error {
	model, err := models.OpenEmbedder(ctx, p.Model)
	if err != nil {
		return err
	}
	var texts []string
	var asked []*schemas.Rubbish
	for i := range rows {
		if r := &rows[i]; r.RubbishText != nil {
			texts = append(texts, *r.Text, *r.RubbishText)
			asked = append(asked, r)
		}
	}
	vectors, err := score.Embed(ctx, model, texts)
	if err != nil {
		return err
	}
	for i, r := range asked {
		r.Similarity = cosine(vectors[2*i], vectors[2*i+1])
	}
	return nil
}

// cosine is nil if a vector has no direction.
func cosine(a, b []float32) *float64 {
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab += float64(x * y)
		aa += float64(x * x)
		bb += float64(y * y)
	}
	if aa == 0 || bb == 0 {
		return nil
	}
	return new(max(-1, min(1, ab/math.Sqrt(aa*bb))))
}
