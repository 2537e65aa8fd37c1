package sink_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/classify"
	"github.com/drivel-go/drivel/transforms/sink"
)

func init() { beam.RegisterFunction(printAccuracy) }

func printAccuracy(m schemas.Metric) {
	if m.Metric == "accuracy" && m.Label == nil {
		fmt.Println("accuracy:", *m.Value)
	}
}

func ExampleWrite() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	model := modeltest.Classifier{Weights: map[string]float32{"good": 2}}

	p, s := beam.NewPipelineWithRoot()
	texts := beam.Create(s, schemas.Row{Text: "good", Label: "positive"}, schemas.Row{Text: "not good", Label: "negative"})
	rows := beam.Must(batch.ByCost(s, texts, batch.Defaults()))
	predictions := beam.Must(classify.Apply(s, rows, classify.Params{Model: model.Spec()}))
	summary := beam.Must(sink.Write(context.Background(), s, sink.Params{Output: folder}, predictions))
	beam.ParDo0(s, printAccuracy, summary)
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	files, _ := fs.Glob(os.DirFS(folder), "*/*")
	fmt.Println(files)
	// Output:
	// accuracy: 0.5
	// [predictions/part-00000.parquet summary/part-00000.parquet]
}

func init() {
	beam.RegisterFunction(oneFile)
	beam.RegisterFunction(printReceipt)
}

func oneFile(_ []byte, emit func(string, []schemas.Cue)) {
	emit("cues/part-00000.parquet", []schemas.Cue{{Label: "positive", Substitute: "above"}})
	emit("cues/part-00000.parquet", []schemas.Cue{{Label: "negative", Substitute: "without"}})
}

func printReceipt(file string, r sink.Receipt) { fmt.Println(file, "has", r.Rows, "rows") }

// Parts leaves the cutting of files to its caller, and so never holds one in memory.
func ExampleParts() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	p, s := beam.NewPipelineWithRoot()
	receipts := beam.Must(sink.Parts(s, beam.ParDo(s, oneFile, beam.Impulse(s)), sink.Params{Output: folder}))
	beam.ParDo0(s, printReceipt, receipts)
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output: cues/part-00000.parquet has 2 rows
}
