package judge_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/judge"
)

// entailing stands for an NLI model. It knows that a film or a sequel is a movie, and that a movie is a film.
type entailing struct{}

func (entailing) Labels() []string { return []string{"neutral", "entailment"} }

func (entailing) Classify(_ context.Context, pairs []models.Input) ([]models.Output, error) {
	known := map[string]string{"a film": "a movie", "a sequel": "a movie", "a movie": "a film"}
	outputs := make([]models.Output, len(pairs))
	for i, pair := range pairs {
		outputs[i].Logits = []float32{1, 0}
		if known[pair.Context] == pair.Text {
			outputs[i].Logits = []float32{0, 1}
		}
	}
	return outputs, nil
}

func init() {
	models.RegisterClassifier("entailing", func(context.Context, models.Spec) (models.Classifier, error) { return entailing{}, nil })
	beam.RegisterFunction(classified)
	beam.RegisterFunction(printFlips)
}

// classified stands for a batch of probes after classify.Apply.
func classified([]byte) (string, []schemas.Probe) {
	flipped := schemas.Verdict{Asked: true, Label: "negative"}
	return "all", []schemas.Probe{{
		Row: schemas.Row{Text: "a film"}, Start: 2, End: 6,
		Original: schemas.Verdict{Asked: true, Label: "positive"},
		Trials:   []schemas.Trial{{Replacement: "movie", Verdict: flipped}, {Replacement: "flop", Verdict: flipped}},
	}}
}

func printFlips(_ string, batch []schemas.Probe) {
	for _, r := range batch {
		for _, trial := range r.Trials {
			fmt.Println(trial.Replacement, *trial.MeaningKept)
		}
	}
}

func ExampleApply() {
	p, s := beam.NewPipelineWithRoot()
	probes := beam.ParDo(s, classified, beam.Impulse(s))
	beam.ParDo0(s, printFlips, beam.Must(judge.Apply(s, probes, judge.Params{Model: models.Spec{URI: "entailing://"}})))
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// movie true
	// flop false
}
