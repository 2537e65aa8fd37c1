package rubbish_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/rubbish"
)

func init() {
	beam.RegisterFunction(printRubbish)
	beam.RegisterFunction(printSteps)
}

func printRubbish(_ string, batch []schemas.Rubbish) {
	for _, r := range batch {
		fmt.Printf("%q is still %s\n", *r.RubbishText, *r.OriginalPredicted)
	}
}

func ExampleSearch() {
	params := rubbish.Defaults()
	params.Model = modeltest.Classifier{Weights: map[string]float32{"good": 2, "above": 3}}.Spec()

	p, s := beam.NewPipelineWithRoot()
	rows := beam.Must(batch.ByCost(s, beam.Create(s, schemas.Row{Text: "a good film"}), batch.Defaults()))
	beam.ParDo0(s, printRubbish, beam.Must(rubbish.Search(s, rows, params)))
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output: "a above above" is still positive
}

func printSteps(_ string, batch []schemas.Step) {
	for _, r := range batch {
		fmt.Printf("%d: %s, %.3f\n", r.Step, r.Text, r.Confidence)
	}
}

func ExamplePaths() {
	params := rubbish.Defaults()
	params.Model = modeltest.Classifier{Weights: map[string]float32{"good": 2, "above": 3}}.Spec()

	p, s := beam.NewPipelineWithRoot()
	rows := beam.Must(batch.ByCost(s, beam.Create(s, schemas.Row{Text: "good"}), batch.Defaults()))
	found := beam.Must(rubbish.Search(s, rows, params))
	beam.ParDo0(s, printSteps, beam.Must(rubbish.Paths(s, found, params.Model)))
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0: good, 0.881
	// 1: above, 0.953
}
