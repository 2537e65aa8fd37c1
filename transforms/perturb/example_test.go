package perturb_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/perturb"
)

func init() {
	beam.RegisterFunction(asked)
	beam.RegisterFunction(printTrials)
}

// asked stands for a batch that the bandit asks for, after Fill.
func asked([]byte) (string, []schemas.Probe) {
	return "all", []schemas.Probe{{Word: "good", Row: schemas.Row{Text: "Good film"}, Start: 0, End: 4, Take: 2}}
}

func printTrials(_ string, batch []schemas.Probe) {
	for _, r := range batch {
		for _, trial := range r.Trials {
			fmt.Println(r.With(trial.Replacement))
		}
	}
}

func ExampleApply() {
	mlm := modeltest.MaskFiller{Words: []string{"good", "short", "long"}}

	p, s := beam.NewPipelineWithRoot()
	probes := beam.ParDo(s, asked, beam.Impulse(s))
	beam.ParDo0(s, printTrials, beam.Must(perturb.Apply(s, probes, perturb.Params{Model: mlm.Spec(), Replacements: 10})))
	if err := runners.Run(context.Background(), "example", p, runners.Options{}); err != nil {
		log.Fatal(err)
	}
	// Unordered output:
	// Short film
	// Long film
}
