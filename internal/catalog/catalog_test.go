package catalog

import (
	"encoding/json"
	"io"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/schemas"
)

func add(t *testing.T, table *Table, tally metrics.Tally, batch any) {
	t.Helper()
	_, err := table.Write(io.Discard, "arrow", schemas.Run{}, Counts{tally, evidence.NewSet(), new(metrics.Scores)}, func(yield func(any, error) bool) { yield(batch, nil) })
	fixture.Must(t, err)
}

func searchedRow(label string, modified int64, confidence float64) *schemas.Rubbish {
	return &schemas.Rubbish{
		Example:           schemas.Example{Status: schemas.StatusOK, Label: &label},
		OriginalPredicted: &label, OriginalConfidence: new(0.9), OriginalMargin: new(2.0),
		RandomPredicted: &label, Edits: make([]schemas.Edit, modified), RandomConfidence: new(0.6), RandomMargin: new(2 * float64(modified-2)), Confidence: &confidence,
		WordCount: new(int64(8)), Modifiable: new(int64(4)), Modified: &modified,
		ModificationRate: new(float64(modified) / 4), Queries: new(10 * modified),
	}
}

func TestRubbishSummary(t *testing.T) {
	wrong := searchedRow("b", 2, 0)
	wrong.Status, wrong.OriginalPredicted = schemas.StatusMisclassified, new("a")
	rows := []*schemas.Rubbish{
		searchedRow("a", 4, 0.95), searchedRow("a", 4, 0.85), searchedRow("a", 3, 0.99), wrong,
		{Example: schemas.Example{Status: schemas.StatusEmpty}},
	}
	// Each row goes through a tally of its own, and JSON, as a part's would.
	whole := metrics.Tally{}
	for _, row := range rows {
		part, back := metrics.Tally{}, metrics.Tally{}
		add(t, RubbishRows, part, []schemas.Rubbish{*row})
		data, err := json.Marshal(part)
		fixture.Must(t, err)
		fixture.Must(t, json.Unmarshal(data, &back))
		whole.Merge(back)
	}
	got := map[string][2]float64{}
	for _, m := range Rubbish.Summarise(whole, nil) {
		if m.Label != nil {
			m.Metric += " " + *m.Label
		}
		if got[m.Metric] = [2]float64{math.NaN(), float64(m.N)}; m.Value != nil {
			got[m.Metric] = [2]float64{*m.Value, float64(m.N)}
		}
		if m.Low != nil && (*m.Low > *m.Value || *m.High < *m.Value) {
			t.Errorf("%s lies outside its interval", m.Metric)
		}
	}
	for name, want := range map[string][2]float64{
		"rows": {5, 5}, "rows_ok": {3, 5}, "rows_empty": {1, 5}, "rows_misclassified b": {1, 1},
		"accuracy": {0.75, 4}, "accuracy b": {0, 1}, "confidence": {0.93, 3}, "confidence b": {math.NaN(), 0},
		"modification_rate": {11. / 12, 3}, "words_changed a": {11. / 24, 3}, "queries": {110. / 3, 3},
		"confident_rubbish_rate": {1. / 3, 3},
		// Against random margins of 4, 4, 2 and 0, a margin of 2 wins once and ties once.
		"rubbish_auroc": {1.5 / 4, 4},
	} {
		if !cmp.Equal(got[name], want, cmpopts.EquateApprox(0, 1e-12), cmpopts.EquateNaNs()) {
			t.Errorf("%s = %v, want %v", name, got[name], want)
		}
	}
}

func TestFlipRateWeighsSentencesAndCountsRows(t *testing.T) {
	tally := metrics.Tally{}
	flip := func(row int64, weight float64, flipped bool) schemas.Perturbation {
		return schemas.Perturbation{Source: schemas.Source{RowIndex: row}, OriginalPredicted: "a", Weight: weight, Flipped: flipped}
	}
	add(t, Perturbations, tally, []schemas.Perturbation{flip(0, 0.5, true), flip(0, 0.5, false), flip(1, 3, false)})
	if m := tally.Estimate("flip_rate", "", metrics.Ratio)[0]; m.N != 2 || *m.Value != 0.125 {
		t.Errorf("got %v from %d rows", *m.Value, m.N)
	}
}
