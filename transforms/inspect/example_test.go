package inspect_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/inspect"
)

func init() { beam.RegisterFunction(printSuspects) }

func printSuspects(_ string, rows []schemas.Inspected) {
	for _, r := range rows {
		if *r.WrongLabel {
			fmt.Printf("%q should be %s\n", *r.Text, *r.SuggestedLabel)
		}
		if r.DuplicateOf != nil {
			fmt.Printf("%q repeats row %d\n", *r.Text, *r.DuplicateOf)
		}
	}
}

func ExampleJudge() {
	var reviews []schemas.Row
	for i := range int64(200) {
		text, label := fmt.Sprint("good film ", i), "positive"
		if i%2 == 1 {
			text, label = fmt.Sprint("bad film ", i), "negative"
		}
		reviews = append(reviews, schemas.Row{Source: schemas.Source{RowIndex: i}, Text: text, Label: label})
	}
	reviews[7].Label = "positive"
	reviews[8].Text = "Good film, 2!"

	folder, err := os.MkdirTemp("", "inspect")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	params := inspect.Defaults()
	params.Embedder = modeltest.Embedder{Meanings: map[string]float32{"good": 2, "bad": -2}}.Spec()
	params.Folder, params.Rows, params.Bytes = folder, 200, 3000

	p, s := beam.NewPipelineWithRoot()
	rows := beam.Must(batch.ByCost(s, beam.CreateList(s, reviews), batch.Defaults()))
	learned := beam.Must(inspect.Learn(s, params, rows))
	matched := beam.Must(inspect.Match(s, params, []beam.PCollection{rows}, nil))
	beam.ParDo0(s, printSuspects, beam.Must(inspect.Judge(s, rows, params, learned, matched)))
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		fmt.Println(err)
	}
	// Unordered output:
	// "bad film 7" should be negative
	// "Good film, 2!" repeats row 2
}
