package classify_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/classify"
)

func init() { beam.RegisterFunction(printLabels) }

func printLabels(_ string, batch []schemas.Prediction) {
	for _, r := range batch {
		fmt.Printf("%s: %s at %.3f\n", *r.Text, *r.Predicted, *r.Confidence)
	}
}

func ExampleApply() {
	model := modeltest.Classifier{Weights: map[string]float32{"good": 2}}

	p, s := beam.NewPipelineWithRoot()
	rows := beam.Must(batch.ByCost(s, beam.Create(s, schemas.Row{Text: "a good film"}), batch.Defaults()))
	predictions := beam.Must(classify.Apply(s, rows, classify.Params{Model: model.Spec()}))
	beam.ParDo0(s, printLabels, predictions)
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output: a good film: positive at 0.881
}
