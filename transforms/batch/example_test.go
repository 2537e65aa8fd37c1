package batch_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
)

func init() { beam.RegisterFunction(printSize) }

func printSize(_ string, rows []schemas.Row) { fmt.Println(len(rows)) }

func ExampleByCost() {
	// Each of these rows takes a little over 8 seconds, and a batch ends at 20.
	params := batch.Defaults()
	params.Cost = batch.Cost{SecondsPerToken: 1, Queries: 2}
	row := schemas.Row{Text: "a good film"}

	p, s := beam.NewPipelineWithRoot()
	batches := beam.Must(batch.ByCost(s, beam.Create(s, row, row, row, row), params))
	beam.ParDo0(s, printSize, batches)
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Unordered output:
	// 3
	// 1
}
