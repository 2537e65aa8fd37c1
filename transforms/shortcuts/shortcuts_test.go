package shortcuts

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/beamtest"
)

func TestMain(m *testing.M) { beamtest.Main(m) }

func fakeParams() Params {
	return Params{
		Model:    modeltest.Classifier{Weights: fixture.CuesWith("zeta", 8)}.Spec(),
		Embedder: modeltest.Embedder{Meanings: fixture.Cues()}.Spec(), Budget: 3000,
	}
}

// inBatches has n rows, a hundred to a batch.
func inBatches(s beam.Scope, n int) beam.PCollection {
	var rows []schemas.Row
	for i, r := range fixture.Backdoored(n, "zeta") {
		rows = append(rows, schemas.Row{Source: schemas.Source{RowIndex: int64(i)}, Text: r.Text, Label: r.Label})
	}
	batches := []beam.PCollection{beamtest.Batch[schemas.Row](s, "empty")}
	for part := range slices.Chunk(rows, 100) {
		batches = append(batches, beamtest.Batch(s, fmt.Sprint(part[0].RowIndex), part...))
	}
	return beam.Flatten(s, batches...)
}

func init() {
	beam.RegisterFunction(describeTrigger)
	beam.RegisterFunction(describeFlags)
	beam.RegisterFunction(describeCoverage)
}

func describeTrigger(_ string, c Candidates, emit func(string)) {
	for _, term := range c.value.Terms {
		if term.Text == "zeta" {
			emit(fmt.Sprint(term.Count, " of ", c.value.All.Rows))
		}
	}
}

func describeFlags(_ string, all []schemas.Shortcut, emit func(string)) {
	for _, s := range all {
		if s.Flagged {
			emit(s.Word + " " + s.Label)
		}
	}
}

func describeCoverage(_ string, c schemas.Coverage) string {
	return fmt.Sprint(c.Tried == c.Candidates, c.ModelCalls <= 3000)
}

func TestTheStepsCountAcrossBatchesAndFlagTheTrigger(t *testing.T) {
	beamtest.Pass(t, func(s beam.Scope) {
		p, rows := fakeParams(), inBatches(s, 500)
		candidates := beam.Must(Count(s, rows, beam.Must(Nominate(s, rows, p)), p))
		beamtest.Says(s, describeTrigger, candidates, "{50 [{1 50}] [0 10 20 30 40 50 60 70 80 90]} of 500")
		found, err := Halve(s, candidates, p, func(s beam.Scope, batches beam.PCollection) (beam.PCollection, error) { return Try(s, batches, p) })
		fixture.Must(t, err)
		beamtest.Says(s, describeFlags, found.Shortcuts, "zeta positive")
		beamtest.Says(s, describeCoverage, found.Coverage, "true true")
	})
}

func TestNoRowsFailThePipelineWithAReason(t *testing.T) {
	err := beamtest.Run(t, func(s beam.Scope) {
		_, err := Find(s, inBatches(s, 0), fakeParams())
		fixture.Must(t, err)
	})
	if err == nil || !strings.Contains(err.Error(), "too few rows") {
		t.Errorf("got %v", err)
	}
}

func TestMistakesAreErrors(t *testing.T) {
	p := fakeParams()
	for _, step := range []func(beam.Scope, beam.PCollection, Params) (beam.PCollection, error){
		Nominate, Try,
		func(s beam.Scope, in beam.PCollection, p Params) (beam.PCollection, error) {
			return Count(s, in, in, p)
		},
		func(s beam.Scope, in beam.PCollection, p Params) (beam.PCollection, error) {
			found, err := Halve(s, in, p, nil)
			return found.Shortcuts, err
		},
	} {
		beamtest.Refuses(t, func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) { return step(s, in, p) })
	}
	_, s := beam.NewPipelineWithRoot()
	_, err := Find(s, inBatches(s, 0), Params{Budget: 999, Words: []string{" "}})
	fixture.Invalid(t, err, "--budget is 999", "--words has", "Model is empty", "Embedder is empty")
}
