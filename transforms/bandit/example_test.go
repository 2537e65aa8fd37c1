package bandit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/bandit"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/classify"
	"github.com/drivel-go/drivel/transforms/index"
	"github.com/drivel-go/drivel/transforms/perturb"
	"github.com/drivel-go/drivel/transforms/preprocess"
)

func init() { beam.RegisterFunction(printWords) }

func printWords(_ string, batch []schemas.Word) {
	for _, r := range batch {
		fmt.Printf("%s: %d of %d replacements flip the label\n", r.Word, r.Flips, r.Perturbations)
	}
}

func ExampleRun() {
	model := modeltest.Classifier{Weights: map[string]float32{"good": 2, "long": -1}}.Spec()
	mlm := modeltest.MaskFiller{Words: []string{"long"}}.Spec()
	indexing := index.Defaults()
	indexing.MinCount = 1
	params := bandit.Defaults()

	p, s := beam.NewPipelineWithRoot()
	rows := beam.Must(batch.ByCost(s, beam.Create(s, schemas.Row{Text: "a good film"}), batch.Defaults()))
	words := beam.Must(preprocess.Words(s, rows, preprocess.Params{}))
	arms := beam.Must(index.Build(s, words, indexing))
	try := func(s beam.Scope, probes beam.PCollection) (beam.PCollection, error) {
		probes = beam.Must(bandit.Fill(s, probes, rows))
		probes = beam.Must(perturb.Apply(s, probes, perturb.Params{Model: mlm, Replacements: params.Replacements}))
		return classify.Apply(s, probes, classify.Params{Model: model})
	}
	beam.ParDo0(s, printWords, beam.Must(bandit.Run(s, arms, params, try)))
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// good: 1 of 1 replacements flip the label
	// film: 0 of 1 replacements flip the label
}
