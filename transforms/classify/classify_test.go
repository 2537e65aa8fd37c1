package classify_test

import (
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/classify"
	"github.com/drivel-go/drivel/transforms/internal/beamtest"
)

func TestMain(m *testing.M) { beamtest.Main(m) }

var params = classify.Params{Model: modeltest.Classifier{Weights: map[string]float32{"good": 2, "dull": -1, "above": 3}}.Spec()}

func init() { beam.RegisterFunction(describe) }

func describe(key string, batch []schemas.Prediction) string {
	parts := []string{key}
	for _, r := range batch {
		parts = append(parts, strings.TrimSpace(r.Status+" "+optional.Value(r.Predicted)))
	}
	return strings.Join(parts, " | ")
}

func TestEveryRowIsAccountedForInOrder(t *testing.T) {
	beamtest.Pass(t, func(s beam.Scope) {
		rows := beamtest.Batch(s, "k", schemas.Row{Text: "dull"}, schemas.Row{Text: " "}, schemas.Row{Fault: "unreadable"}, schemas.Row{Text: "good"})
		beamtest.Says(s, describe, beam.Must(classify.Apply(s, rows, params)), "k | ok negative | empty | error | ok positive")
	})
}

func TestAWrongExpectationFails(t *testing.T) {
	err := beamtest.Run(t, func(s beam.Scope) {
		rows := beamtest.Batch(s, "k", schemas.Row{Text: "dull"})
		beamtest.Says(s, describe, beam.Must(classify.Apply(s, rows, params)), "k | ok positive")
	})
	if err == nil {
		t.Error("the assertions of these tests cannot fail")
	}
}

func init() { beam.RegisterFunction(verdicts) }

func verdicts(_ string, probes []schemas.Probe) string {
	return probes[0].Original.Label + " to " + probes[0].Trials[0].Verdict.Label
}

func TestAProbeGetsAVerdictOnEachText(t *testing.T) {
	beamtest.Pass(t, func(s beam.Scope) {
		probe := schemas.Probe{Row: schemas.Row{Text: "a good film"}, Start: 2, End: 6, Trials: []schemas.Trial{{Replacement: "dull"}}}
		beamtest.Says(s, verdicts, beam.Must(classify.Apply(s, beamtest.Batch(s, "k", probe), params)), "positive to negative")
	})
}

func TestAWrongInputIsRefused(t *testing.T) {
	beamtest.Refuses(t, func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) {
		return classify.Apply(s, in, params)
	})
}
