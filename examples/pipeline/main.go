// Pipeline searches its own PCollection for rubbish, and writes drivel's tables.
// Its arguments are a model's Hub name or folder, and a new folder for the tables.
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
	"github.com/drivel-go/drivel/transforms/rubbish"
	"github.com/drivel-go/drivel/transforms/sink"
)

func init() { beam.RegisterFunction(toRow) }

func toRow(text string) schemas.Row { return schemas.Row{Text: text} }

func main() {
	runners.Init()
	if len(os.Args) != 3 {
		log.Fatal("usage: pipeline MODEL FOLDER")
	}
	ctx := runners.WithProgress(context.Background(), func(p runners.Progress) { fmt.Println(p) })
	model, err := models.ResolveClassifier(ctx, models.Spec{URI: os.Args[1]})
	if err != nil {
		log.Fatal(err)
	}
	search := rubbish.Defaults()
	search.Model = model

	p, s := beam.NewPipelineWithRoot()
	texts := beam.Create(s, "The bread was warm and the staff were lovely.", "Stale cakes and a long queue.", "They fixed the brakes in an hour.")
	rows := beam.Must(batch.ByCost(s, beam.ParDo(s, toRow, texts), batch.Defaults()))
	found := beam.Must(rubbish.Search(s, rows, search))
	if _, err := sink.Write(ctx, s, sink.Params{Output: os.Args[2]}, found); err != nil {
		log.Fatal(err)
	}
	if err := runners.Run(ctx, "searching", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
}
