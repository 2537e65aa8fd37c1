package metrics

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/schemas"
)

func TestIntervalsAgainstPublishedValues(t *testing.T) {
	// Newcombe (1998), Statistics in Medicine 17, table II.
	for _, test := range [][4]float64{{81, 263, 0.2553, 0.3662}, {0, 20, 0, 0.1611}, {1, 29, 0.0061, 0.1718}} {
		if low, high := wilson(test[0]/test[1], test[1], normal95); math.Abs(low-test[2]) > 5e-5 || math.Abs(high-test[3]) > 5e-5 {
			t.Errorf("wilson%v = %v, %v", test, low, high)
		}
	}
	for freedom, want := range map[float64]float64{4: 2.776, 11: 2.201, 30: 2.042, 120: 1.980} {
		if got := student95(freedom); math.Abs(got-want) > 0.003 {
			t.Errorf("student95(%v) = %v, want %v", freedom, got, want)
		}
	}
}

func TestAUROC(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	// For exponential margins of means 3 and 1, the true area is 3/4.
	const trials, n = 400, 100
	covered := 0
	for range trials {
		tally, originals, randoms := Tally{}, make([]float64, n), make([]float64, n)
		for i := range n {
			originals[i], randoms[i] = 3*r.ExpFloat64(), r.ExpFloat64()
			groupOf(tally.Record).addMargins("m", originals[i], randoms[i])
		}
		wins := 0.0
		for i := range n * n {
			if originals[i/n] > randoms[i%n] {
				wins++
			}
		}
		m := tally.at("", "m").estimate(auroc)
		if math.Abs(*m.Value-wins/(n*n)) > 3e-4 {
			t.Fatalf("area %v, but counting pairs gives %v", *m.Value, wins/(n*n))
		}
		if *m.Low <= 0.75 && 0.75 <= *m.High {
			covered++
		}
	}
	// Four standard errors of a 95% share of 400 trials are 4.4 points.
	if share := float64(covered) / trials; math.Abs(share-0.95) > 0.044 {
		t.Errorf("the interval covered the truth %.3f of the time", share)
	}
}

func searched(label string, modified int64, confidence float64) *schemas.Rubbish {
	return &schemas.Rubbish{
		Example:           schemas.Example{Status: schemas.StatusOK, Label: &label},
		OriginalPredicted: &label, OriginalConfidence: new(0.9), OriginalMargin: new(2.0),
		RandomPredicted: &label, Edits: make([]schemas.Edit, modified), RandomConfidence: new(0.6), RandomMargin: new(2 * float64(modified-2)), Confidence: &confidence,
		WordCount: new(int64(8)), Modifiable: new(int64(4)), Modified: &modified,
		ModificationRate: new(float64(modified) / 4), Queries: new(10 * modified),
	}
}

func TestRubbishSummary(t *testing.T) {
	wrong := searched("b", 2, 0)
	wrong.Status, wrong.OriginalPredicted = schemas.StatusMisclassified, new("a")
	rows := []*schemas.Rubbish{
		searched("a", 4, 0.95), searched("a", 4, 0.85), searched("a", 3, 0.99), wrong,
		{Example: schemas.Example{Status: schemas.StatusEmpty}},
	}
	// Each row goes through a tally of its own, and JSON, as a part's would.
	whole := Tally{}
	for _, row := range rows {
		part, back := Tally{}, Tally{}
		part.Add([]schemas.Rubbish{*row})
		data, err := json.Marshal(part)
		fixture.Must(t, err)
		fixture.Must(t, json.Unmarshal(data, &back))
		whole.Merge(back)
	}
	got := map[string][2]float64{}
	for _, m := range whole.Summary(Rubbish) {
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
	tally := Tally{}
	flip := func(row int64, weight float64, flipped bool) schemas.Perturbation {
		return schemas.Perturbation{Source: schemas.Source{RowIndex: row}, OriginalPredicted: "a", Weight: weight, Flipped: flipped}
	}
	tally.Add([]schemas.Perturbation{flip(0, 0.5, true), flip(0, 0.5, false), flip(1, 3, false)})
	// R is 0.5/4. The residuals are ±0.375, so the variance is 2·0.375²/4² · 2/1.
	total := tally[""]["flip_rate"]
	if r, variance := total.ratio(); total.N != 2 || r != 0.125 || variance != 0.03515625 {
		t.Errorf("got %v ± %v from %+v", r, variance, total)
	}
}
