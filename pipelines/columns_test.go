package pipelines

import (
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/source"
)

// backwards lists its labels in one order, and scores them in the other. It is 80% sure of whatever it says.
func backwards(t *testing.T) models.Spec {
	t.Helper()
	const program = `
class Model:
    labels = ["negative", "positive"]

    def predict(self, texts):
        return [self.labels["good" in text] for text in texts]

    def predict_proba(self, texts):
        return [[0.8, 0.2] if "good" in text else [0.2, 0.8] for text in texts]

model = Model()
`
	spec := models.Spec{URI: "py:" + fixture.Write(t, map[string]string{"model.py": program}) + "/model.py:model"}
	spec.Python.Interpreter = fixture.Interpreter(t, "json")
	return spec
}

const goodAndBad = "text,label\na good film,positive\na bad film,negative\nthe good plot,positive\nthe bad plot,negative\n"

func TestATargetsColumnsAreCheckedAgainstItsPredict(t *testing.T) {
	made := newJob(t, map[string]string{"a.csv": goodAndBad})
	searched(t, made, RubbishDefaults())
	job := Job{Input: made.Output, Output: t.TempDir()}
	_, err := Transfer(t.Context(), job, TransferParams{Targets: []Target{{"backwards", backwards(t)}}})
	fixture.Must(t, err)
	rows := rowsOf[schemas.Transfer](t, job, "transfers")
	if len(rows) == 0 {
		t.Fatal("there was no rubbish")
	}
	for _, r := range rows {
		if *r.Confidence < 0.79 {
			t.Errorf("it gives %q at %v", *r.Predicted, *r.Confidence)
		}
	}
}

func TestAPipelineOfOnesOwnIsToldOfColumnsInAnotherOrder(t *testing.T) {
	input, spec := fixture.Write(t, map[string]string{"a.csv": goodAndBad}), backwards(t)
	_, _, err := source.Open(t.Context(), input, dataset.Options{}, spec)
	fixture.Invalid(t, err, `columns to "1,0"`)
	spec.Options = map[string]string{models.OptionColumns: "1,0"}
	_, _, err = source.Open(t.Context(), input, dataset.Options{}, spec)
	fixture.Must(t, err)
}
