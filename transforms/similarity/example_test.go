package similarity_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/similarity"
)

// letters embeds a text as its numbers of a and of b.
type letters struct{}

func (letters) Embed(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		vectors = append(vectors, []float32{float32(strings.Count(text, "a")), float32(strings.Count(text, "b"))})
	}
	return vectors, nil
}

func init() {
	models.RegisterEmbedder("letters", func(context.Context, models.Spec) (models.Embedder, error) { return letters{}, nil })
	beam.RegisterFunction(foundRubbish)
	beam.RegisterFunction(printSimilarity)
}

// foundRubbish stands for rubbish.Search.
func foundRubbish([]byte) (string, []schemas.Rubbish) {
	return "all", []schemas.Rubbish{{Example: schemas.Example{Text: new("a")}, RubbishText: new("a b")}}
}

func printSimilarity(_ string, batch []schemas.Rubbish) {
	for _, r := range batch {
		fmt.Printf("%.3f\n", *r.Similarity)
	}
}

func ExampleApply() {
	p, s := beam.NewPipelineWithRoot()
	found := beam.ParDo(s, foundRubbish, beam.Impulse(s))
	compared := beam.Must(similarity.Apply(s, found, similarity.Params{Model: models.Spec{URI: "letters://"}}))
	beam.ParDo0(s, printSimilarity, compared)
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output: 0.707
}
