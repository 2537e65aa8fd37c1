package transfer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/transfer"
)

func init() { beam.RegisterFunction(printTransfers) }

func printTransfers(_ string, batch []schemas.Transfer) {
	for _, r := range batch {
		fmt.Println(r.Model, *r.Transferred)
	}
}

func ExampleApply() {
	same := map[string]string{"negative": "negative", "positive": "positive"}
	params := transfer.Params{Targets: []transfer.Target{
		{Name: "alike", Labels: same, Model: modeltest.Classifier{Weights: map[string]float32{"above": 1}}.Spec()},
		{Name: "unlike", Labels: same, Model: modeltest.Classifier{Weights: map[string]float32{"above": -1}}.Spec()},
	}}

	p, s := beam.NewPipelineWithRoot()
	nonsense := beam.Create(s, schemas.Row{Text: "above above", Label: "positive"})
	rows := beam.Must(batch.ByCost(s, nonsense, batch.Defaults()))
	beam.ParDo0(s, printTransfers, beam.Must(transfer.Apply(s, rows, params)))
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// alike true
	// unlike false
}
