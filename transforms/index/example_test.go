package index_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/index"
	"github.com/drivel-go/drivel/transforms/preprocess"
)

func init() { beam.RegisterFunction(printArms) }

func printArms(_ string, batch []schemas.Arm) {
	for _, r := range batch {
		fmt.Printf("%s is in %d rows\n", r.Word, r.Rows)
	}
}

func ExampleBuild() {
	params := index.Defaults()
	params.MinCount = 2

	p, s := beam.NewPipelineWithRoot()
	texts := beam.Create(s,
		schemas.Row{Source: schemas.Source{RowIndex: 0}, Text: "a good film"},
		schemas.Row{Source: schemas.Source{RowIndex: 1}, Text: "a dull film"},
	)
	rows := beam.Must(batch.ByCost(s, texts, batch.Defaults()))
	words := beam.Must(preprocess.Words(s, rows, preprocess.Params{}))
	beam.ParDo0(s, printArms, beam.Must(index.Build(s, words, params)))
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output: film is in 2 rows
}
