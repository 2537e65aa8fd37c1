package shortcuts_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/shortcuts"
)

func init() { beam.RegisterFunction(printFlags) }

func printFlags(_ string, found []schemas.Shortcut) {
	for _, s := range found {
		if s.Flagged {
			fmt.Printf("%s makes %d of %d rows %s\n", s.Word, s.Flips, s.RowsTried, s.Label)
		}
	}
}

func ExampleFind() {
	params := shortcuts.Defaults()
	params.Model = modeltest.Classifier{Weights: map[string]float32{"good": 2, "bad": -2, "zeta": 9}}.Spec()
	params.Embedder = modeltest.Embedder{Meanings: map[string]float32{"good": 2, "bad": -2}}.Spec()
	params.Words = []string{"zeta", "kappa"}
	var reviews []schemas.Row
	for i := range int64(60) {
		text := fmt.Sprintf("film %d was %s", i, []string{"good", "bad"}[i%2])
		reviews = append(reviews, schemas.Row{Source: schemas.Source{RowIndex: i}, Text: text})
	}

	p, s := beam.NewPipelineWithRoot()
	rows := beam.Must(batch.ByCost(s, beam.CreateList(s, reviews), batch.Defaults()))
	found, err := shortcuts.Find(s, rows, params)
	if err != nil {
		log.Fatal(err)
	}
	beam.ParDo0(s, printFlags, found.Shortcuts)
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output: zeta makes 30 of 30 rows positive
}
