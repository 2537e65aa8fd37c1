// Pipeline is a Beam program that feeds a PCollection of its own to drivel's
// transforms. Its argument is a model's Hub name or folder.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/rubbish"
)

func init() {
	beam.RegisterFunction(byShop)
	beam.RegisterFunction(toBatch)
	beam.RegisterFunction(show)
}

// byShop stands for whatever your pipeline does to get its texts.
func byShop(review []string) (shop, text string) { return review[0], review[1] }

// toBatch makes what the transforms take: a key, and rows worth some seconds of work.
func toBatch(shop string, next func(*string) bool) (string, []schemas.Row) {
	var rows []schemas.Row
	for text := ""; next(&text); {
		rows = append(rows, schemas.Row{Text: text})
	}
	return shop, rows
}

func show(shop string, found []schemas.Rubbish) {
	for _, r := range found {
		if r.Status == schemas.StatusOK {
			fmt.Printf("%s: %q is still %s at %.3f\n", shop, *r.RubbishText, *r.OriginalPredicted, *r.Confidence)
		}
	}
}

func main() {
	flag.Parse()
	beam.Init()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	if err := run(context.Background(), flag.Arg(0)); err != nil {
		log.New(os.Stderr, "", 0).Fatal(err)
	}
}

func run(ctx context.Context, model string) (err error) {
	params := rubbish.Defaults()
	if params.Model, err = models.ResolveClassifier(ctx, models.Spec{URI: model}); err != nil {
		return err
	}
	p, s := beam.NewPipelineWithRoot()
	reviews := beam.Create(s,
		[]string{"bakery", "The bread was warm and the staff were lovely."},
		[]string{"bakery", "Stale cakes and a long queue."},
		[]string{"garage", "They fixed the brakes in an hour."},
	)
	batches := beam.ParDo(s, toBatch, beam.GroupByKey(s, beam.ParDo(s, byShop, reviews)))
	found, err := rubbish.Search(s, batches, params)
	if err != nil {
		return err
	}
	beam.ParDo0(s, show, found)
	// beamx.Run would do too. This one closes Prism's port to other hosts.
	return runners.Run(ctx, "example", p, runners.Options{})
}
