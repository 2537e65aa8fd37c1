package bandit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/bandit"
	"github.com/drivel-go/drivel/transforms/classify"
	"github.com/drivel-go/drivel/transforms/index"
	"github.com/drivel-go/drivel/transforms/internal/beamtest"
	"github.com/drivel-go/drivel/transforms/perturb"
	"github.com/drivel-go/drivel/transforms/preprocess"
)

func TestMain(m *testing.M) { beamtest.Main(m) }

func init() { beam.RegisterFunction(describe) }

func describe(key string, batch []schemas.Probe) string {
	parts := []string{key}
	for _, r := range batch {
		parts = append(parts, r.Row.Text)
	}
	return strings.Join(parts, " | ")
}

func row(index int64, text string) schemas.Row {
	return schemas.Row{Source: schemas.Source{RowIndex: index}, Text: text}
}

func TestFillFindsRowsInAnyBatch(t *testing.T) {
	beamtest.Pass(t, func(s beam.Scope) {
		rows := beam.Flatten(s, beamtest.Batch(s, "a", row(0, "first"), row(1, "second")), beamtest.Batch(s, "b", row(2, "third")))
		probes := beamtest.Batch(s, "k", schemas.Probe{Row: row(2, "")}, schemas.Probe{Row: row(0, "")})
		beamtest.Says(s, describe, beam.Must(bandit.Fill(s, probes, rows)), "k | third | first")
	})
}

func TestFillRefusesRowsThatShareARowIndex(t *testing.T) {
	err := beamtest.Run(t, func(s beam.Scope) {
		beam.Must(bandit.Fill(s, beamtest.Batch(s, "k", schemas.Probe{}), beamtest.Batch(s, "a", row(0, "one"), row(0, "another"))))
	})
	fixture.Invalid(t, err, "two different rows have the RowIndex 0")
}

func init() { beam.RegisterFunction(withinBudget) }

func withinBudget(_ string, words []schemas.Word) string {
	var calls int64
	for _, w := range words {
		calls += w.Calls
	}
	return fmt.Sprintf("%d words, %s first, within the budget: %v", len(words), words[0].Word, calls <= budget)
}

// budget is a third of what trying everything would take.
const budget = 60

func TestRunRanksEveryWordWithinItsBudget(t *testing.T) {
	var texts []schemas.Row
	for i := range int64(20) {
		texts = append(texts, row(i, fmt.Sprint("good film number ", i)))
	}
	params := bandit.Defaults()
	params.Budget = budget
	model := modeltest.Classifier{Weights: map[string]float32{"good": 2, "long": -1}}.Spec()
	mlm := modeltest.MaskFiller{Words: []string{"long"}}.Spec()
	beamtest.Pass(t, func(s beam.Scope) {
		rows := beamtest.Batch(s, "k", texts...)
		arms := beam.Must(index.Build(s, beam.Must(preprocess.Words(s, rows, preprocess.Params{})), index.Defaults()))
		ranked := beam.Must(bandit.Run(s, arms, params, func(s beam.Scope, probes beam.PCollection) (beam.PCollection, error) {
			probes = beam.Must(bandit.Fill(s, probes, rows))
			probes = beam.Must(perturb.Apply(s, probes, perturb.Params{Model: mlm, Replacements: params.Replacements}))
			return classify.Apply(s, probes, classify.Params{Model: model})
		}))
		beamtest.Says(s, withinBudget, ranked, "3 words, good first, within the budget: true")
	})
}

func TestAWrongInputIsRefused(t *testing.T) {
	beamtest.Refuses(t, func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) {
		return bandit.Run(s, in, bandit.Defaults(), nil)
	})
}
