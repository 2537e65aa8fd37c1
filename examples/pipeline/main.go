// Pipeline keeps the tickets of its own PCollection that a filter calls urgent, and writes every answer as Parquet.
// Its arguments are the model, and a new folder for the tables.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/classify"
	"github.com/drivel-go/drivel/transforms/sink"
)

// A Ticket is the pipeline's own type.
type Ticket struct{ Account, Text string }

func init() {
	beam.RegisterFunction(toRow)
	beam.RegisterFunction(keepUrgent)
	beam.RegisterFunction(show)
}

func toRow(t Ticket) schemas.Row {
	return schemas.Row{Text: t.Text, Source: schemas.Source{Kept: map[string]string{"account": t.Account}}}
}

func keepUrgent(_ string, answers []schemas.Prediction, emit func(Ticket)) {
	for _, a := range answers {
		if a.Predicted != nil && *a.Predicted == "urgent" {
			emit(Ticket{a.Kept["account"], *a.Text})
		}
	}
}

func show(t Ticket) { fmt.Println(t.Account, t.Text) }

func main() {
	runners.Init()
	if len(os.Args) != 3 {
		log.Fatal("usage: pipeline MODEL FOLDER")
	}
	ctx := context.Background()
	options := map[string]string{models.OptionTargetLabel: "urgent", models.OptionThreshold: "0.3"}
	model, err := models.ResolveClassifier(ctx, models.Spec{URI: os.Args[1], Options: options})
	if err != nil {
		log.Fatal(err)
	}

	p, s := beam.NewPipelineWithRoot()
	tickets := beam.Create(s, Ticket{"A-17", "What is the exchange rate?"}, Ticket{"B-42", "My card was stolen"}, Ticket{"C-3", "How do I top up?"})
	rows := beam.Must(batch.ByCost(s, beam.ParDo(s, toRow, tickets), batch.Defaults()))
	answers := beam.Must(classify.Apply(s, rows, classify.Params{Model: model}))
	urgent := beam.ParDo(s, keepUrgent, answers)

	beam.ParDo0(s, show, urgent)
	if _, err := sink.Write(ctx, s, sink.Params{Output: os.Args[2]}, answers); err != nil {
		log.Fatal(err)
	}
	if err := runners.Run(ctx, "classifying", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
}
