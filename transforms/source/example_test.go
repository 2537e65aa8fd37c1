package source_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/source"
)

func init() { beam.RegisterFunction(printRows) }

func printRows(_ string, batch []schemas.Row) {
	for _, r := range batch {
		fmt.Printf("%d: %s\n", r.RowIndex, r.Text)
	}
}

func ExampleRead() {
	model := modeltest.Classifier{}.Spec()
	data, splits, err := source.Open(context.Background(), "testdata/*.csv", dataset.Options{}, model)
	if err != nil {
		log.Fatal(err)
	}

	p, s := beam.NewPipelineWithRoot()
	beam.ParDo0(s, printRows, beam.Must(source.Read(s, data, splits)))
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Unordered output:
	// 0: A good film.
	// 1: A dull film.
	// 2: Good acting.
}

func init() { beam.RegisterFunction(byFile) }

func byFile(split source.Split) (string, source.Split) { return split.File, split }

// Splits reads in one pass, for a caller who knows where each split's rows start.
func ExampleSplits() {
	data, splits, err := dataset.Open(context.Background(), "testdata/*.csv", dataset.Options{})
	if err != nil {
		log.Fatal(err)
	}

	p, s := beam.NewPipelineWithRoot()
	second := beam.ParDo(s, byFile, beam.Create(s, source.Split{Split: splits[1], FirstRow: 1000}))
	rows, _, err := source.Splits(s, second, source.Params{Dataset: data})
	if err != nil {
		log.Fatal(err)
	}
	beam.ParDo0(s, printRows, rows)
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output: 1000: Good acting.
}
