package invariance_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/invariance"
)

func init() {
	beam.RegisterFunction(printVariants)
	beam.RegisterFunction(printFillings)
}

func printVariants(_ string, batch []schemas.Variant) {
	for _, v := range batch {
		fmt.Printf("%s: %q flips: %v\n", v.Edit, v.EditedText, *v.Flipped)
	}
}

func printFillings(_ string, batch []schemas.Filling) {
	for _, f := range batch {
		fmt.Printf("%q flips: %v\n", f.Text, f.Flipped)
	}
}

var model = modeltest.Classifier{Weights: map[string]float32{"good": 1, "mars": -3}}.Spec()

func ExampleApply() {
	params := invariance.Params{Model: model, Edits: []string{"upper", "lower", "spaced"}}

	p, s := beam.NewPipelineWithRoot()
	rows := beam.Must(batch.ByCost(s, beam.Create(s, schemas.Row{Text: "so good"}), batch.Defaults()))
	beam.ParDo0(s, printVariants, beam.Must(invariance.Apply(s, rows, params)))
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// upper: "SO GOOD" flips: false
	// spaced: "so g o o d" flips: true
}

func ExampleCompare() {
	params := invariance.Params{
		Model:     model,
		Terms:     map[string][]string{"planet": {"Venus", "Mars", "Neptune"}},
		Templates: []string{"Good old {planet}"},
	}

	p, s := beam.NewPipelineWithRoot()
	templates := beam.Must(invariance.Templates(s, params))
	beam.ParDo0(s, printFillings, beam.Must(invariance.Compare(s, templates, params)))
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// "Good old Venus" flips: false
	// "Good old Mars" flips: true
	// "Good old Neptune" flips: false
}
