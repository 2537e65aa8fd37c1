package rubbish_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/beamtest"
	"github.com/drivel-go/drivel/transforms/rubbish"
)

func TestMain(m *testing.M) { beamtest.Main(m) }

func params() rubbish.Params {
	p := rubbish.Defaults()
	p.Model = modeltest.Classifier{Weights: map[string]float32{"good": 2, "dull": -1, "above": 3}}.Spec()
	return p
}

func init() { beam.RegisterFunction(describe) }

func describe(key string, batch []schemas.Rubbish) string {
	parts := []string{key}
	for _, r := range batch {
		parts = append(parts, r.Status)
	}
	return strings.Join(parts, " | ")
}

func init() { beam.RegisterFunction(rowsOfSteps) }

func rowsOfSteps(_ string, steps []schemas.Step, emit func(string)) {
	for _, step := range steps {
		emit(fmt.Sprint("row ", step.RowIndex, ", step ", step.Step))
	}
}

func TestEachRowGetsAStatusAndOnlyRubbishGetsAPath(t *testing.T) {
	beamtest.Pass(t, func(s beam.Scope) {
		rows := beamtest.Batch(s, "k",
			schemas.Row{Text: "good", Label: "negative"}, schemas.Row{Text: "the"}, schemas.Row{},
			schemas.Row{Source: schemas.Source{RowIndex: 7}, Text: "a good film"})
		found := beam.Must(rubbish.Search(s, rows, params()))
		beamtest.Says(s, describe, found, "k | misclassified | no_modifiable_words | empty | ok")
		steps := beam.Must(rubbish.Paths(s, found, params().Model))
		beamtest.Says(s, rowsOfSteps, steps, "row 7, step 0", "row 7, step 1", "row 7, step 2")
	})
}

func TestAWrongInputIsRefused(t *testing.T) {
	beamtest.Refuses(t, func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) {
		return rubbish.Search(s, in, params())
	})
}
