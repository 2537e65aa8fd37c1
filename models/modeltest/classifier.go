// Package modeltest has fake models for testing pipelines. Importing it
// registers the scheme modeltest, so their Specs open on workers too.
package modeltest

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
)

// A Classifier has the labels "negative" and "positive". The logit of the first
// is 0, and that of the second the sum of the weights of the words it reads.
type Classifier struct {
	// Weights are by lower-case word. Other words weigh nothing.
	Weights map[string]float32
	// MaxWords, if not 0, is how many words of a text it reads.
	MaxWords int
	// SecondsPerToken is the cost that it claims, which decides how rows are chunked.
	SecondsPerToken float64
}

func init() {
	models.RegisterClassifier("modeltest", func(_ context.Context, spec models.Spec) (models.Classifier, error) {
		return decode[Classifier](spec)
	})
}

// Spec names c.
func (c Classifier) Spec() models.Spec { return encode("classifier", c) }

// Labels implements models.Classifier.
func (Classifier) Labels() []string { return []string{"negative", "positive"} }

// Profile implements models.Profiler.
func (c Classifier) Profile() models.Profile {
	revision := fmt.Sprintf("%016x", seed.Hash(0, fmt.Sprint(c.Weights, c.MaxWords)))
	return models.Profile{SecondsPerToken: c.SecondsPerToken, MaxTokens: c.MaxWords, Reproducible: true, Revision: revision}
}

// Classify implements models.Classifier.
func (c Classifier) Classify(ctx context.Context, inputs []models.Input) ([]models.Output, error) {
	outputs := make([]models.Output, len(inputs))
	for i, in := range inputs {
		read := words.Split(in.Text)
		if c.MaxWords > 0 && len(read) > c.MaxWords {
			read, outputs[i].Unread = read[:c.MaxWords], len(in.Text)-read[c.MaxWords].Start
		}
		var sum float32
		for _, w := range append(read, words.Split(in.Context)...) {
			sum += c.Weights[words.Fold(w.Text)]
		}
		outputs[i].Logits = []float32{0, sum}
	}
	return outputs, ctx.Err()
}

func encode(name string, model any) models.Spec {
	data, err := json.Marshal(model)
	if err != nil {
		panic(err)
	}
	return models.Spec{URI: "modeltest://" + name, Options: map[string]string{"json": string(data)}}
}

func decode[M any](spec models.Spec) (model M, err error) {
	err = json.Unmarshal([]byte(spec.Options["json"]), &model)
	return model, err
}
