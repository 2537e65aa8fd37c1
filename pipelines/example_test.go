package pipelines_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines"
	"github.com/drivel-go/drivel/schemas"
)

// shouting takes exclamation marks for spam.
type shouting struct{}

func (shouting) Labels() []string { return []string{"ham", "spam"} }

func (shouting) Classify(_ context.Context, inputs []models.Input) ([]models.Output, error) {
	outputs := make([]models.Output, len(inputs))
	for i, in := range inputs {
		outputs[i].Logits = []float32{1, 2 * float32(strings.Count(in.Text, "!"))}
	}
	return outputs, nil
}

// Workers run this same binary, so they find the scheme too.
func init() {
	models.RegisterClassifier("shouting", func(context.Context, models.Spec) (models.Classifier, error) { return shouting{}, nil })
}

// A program audits its own Classifier. Its main must call runners.Init first.
func Example_ownClassifier() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	job := pipelines.Job{Input: filepath.Join(folder, "mail.txt"), Model: models.Spec{URI: "shouting://"}, Output: filepath.Join(folder, "run")}
	if err := os.WriteFile(job.Input, []byte("Claim your free prize!!!\n"), 0o644); err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	if _, err := pipelines.Rubbish(ctx, job, pipelines.RubbishDefaults()); err != nil {
		log.Fatal(err)
	}
	for row, err := range table.Read[schemas.Rubbish](ctx, job.Output, "rubbish") {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%d words replaced, and still %s at %.3f\n", *row.Modified, *row.OriginalPredicted, *row.Confidence)
	}
	// Output: 3 words replaced, and still spam at 0.993
}
