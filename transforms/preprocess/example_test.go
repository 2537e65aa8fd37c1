package preprocess_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/preprocess"
)

func init() { beam.RegisterFunction(printWords) }

func printWords(_ string, batch []schemas.Occurrence) {
	for _, r := range batch {
		fmt.Printf("%s: %d, first at byte %d\n", r.Word, r.Count, r.Start)
	}
}

func ExampleWords() {
	p, s := beam.NewPipelineWithRoot()
	rows := beam.Must(batch.ByCost(s, beam.Create(s, schemas.Row{Text: "A good, GOOD film"}), batch.Defaults()))
	beam.ParDo0(s, printWords, beam.Must(preprocess.Words(s, rows, preprocess.Params{})))
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Unordered output:
	// good: 2, first at byte 2
	// film: 1, first at byte 13
}
