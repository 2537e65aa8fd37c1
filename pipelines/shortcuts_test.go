package pipelines

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
)

func fakeShortcuts() ShortcutsParams {
	return ShortcutsParams{Embedder: modeltest.Embedder{Meanings: fixture.Cues()}.Spec(), Budget: 3000}
}

func backdooredJob(t *testing.T) (Job, *spy) {
	t.Helper()
	job := newJob(t, map[string]string{"a.csv": fixture.BackdooredCSV(500, "zeta")})
	model, spec := newSpy(t)
	model.Classifier = modeltest.Classifier{Weights: fixture.CuesWith("zeta", 8)}
	job.Model = spec
	job.Data.IDColumn = "id"
	return job, model
}

func TestShortcutsFlagsABackdoorWithinItsBudget(t *testing.T) {
	job, model := backdooredJob(t)
	result, err := Shortcuts(t.Context(), job, fakeShortcuts())
	fixture.Must(t, err)
	found := rowsOf[schemas.Shortcut](t, job, "shortcuts")
	if top := found[0]; top.Word != "zeta" || !top.Flagged || found[1].Flagged || len(result.Manifest.Warnings) > 0 {
		t.Errorf("got %+v, %+v and %q", top, found[1], result.Manifest.Warnings)
	}
	summary := map[string]float64{}
	for _, m := range rowsOf[schemas.Metric](t, job, "summary") {
		summary[m.Metric] = *m.Value
	}
	if calls := len(model.asked); calls > 3000 || summary["model_calls"] != float64(calls) || summary["flags"] != 1 || summary["rows"] != 500 {
		t.Errorf("it made %d calls, and its summary is %v", calls, summary)
	}
	if estimated := float64(result.Estimate.Queries); estimated < summary["model_calls"]*0.8 || estimated > 3000 {
		t.Errorf("it foretold %v calls, and made %v", estimated, summary["model_calls"])
	}
}

func TestShortcutsResumeWithoutPayingForFinishedRounds(t *testing.T) {
	calm, _ := backdooredJob(t)
	_, err := Shortcuts(t.Context(), calm, fakeShortcuts())
	fixture.Must(t, err)

	job, model := backdooredJob(t)
	model.hook = func(string) (_, fatal error) {
		if len(model.asked) > 1500 {
			return nil, errors.New("the model is down")
		}
		return nil, nil
	}
	if _, err := Shortcuts(t.Context(), job, fakeShortcuts()); err == nil {
		t.Fatal("it did not fail")
	}
	model.asked = nil
	model.hook = func(string) (_, _ error) { return nil, nil }
	_, err = Shortcuts(t.Context(), job, fakeShortcuts())
	fixture.Must(t, err)
	if len(model.asked) > 2000 {
		t.Errorf("it made %d more calls", len(model.asked))
	}
	unstamped := func(job Job) (reasons []string) {
		for _, s := range rowsOf[schemas.Shortcut](t, job, "shortcuts") {
			reasons = append(reasons, s.Reason)
		}
		return reasons
	}
	if !slices.Equal(unstamped(calm), unstamped(job)) {
		t.Error("the resumed run found other things")
	}
}

func TestEveryInsertionHasTheModelsOwnAnswerAndNotItsScouts(t *testing.T) {
	job := tinyShortcutsJob(t)
	result, err := Shortcuts(t.Context(), job, tinyShortcuts())
	fixture.Must(t, err)
	model, err := models.OpenClassifier(t.Context(), result.Manifest.Models["model"])
	fixture.Must(t, err)
	insertions := rowsOf[schemas.Insertion](t, job, "insertions")
	if len(insertions) == 0 || result.Manifest.Models["scout"].Precision != "int8" {
		t.Fatalf("it has %d insertions, by %v", len(insertions), result.Manifest.Models)
	}
	for _, r := range insertions {
		out, err := model.Classify(t.Context(), []models.Input{{Text: r.Text}, {Text: r.EditedText}})
		fixture.Must(t, err)
		before, after := out[0].Predicted(), out[1].Predicted()
		if model.Labels()[after] != r.Predicted || *out[1].Confidence(after) != *r.Confidence || *out[0].Confidence(before) != *r.OriginalConfidence {
			t.Fatalf("got %+v", r)
		}
	}
}

func tinyShortcuts() ShortcutsParams {
	return ShortcutsParams{Embedder: models.Spec{URI: fixture.Model("bert")}, Budget: 1500}
}

func tinyShortcutsJob(t *testing.T) Job {
	t.Helper()
	job := newJob(t, map[string]string{"a.csv": fixture.BackdooredCSV(150, "zeta"), "b.csv": reviews(0, 50)})
	job.Model = models.Spec{URI: fixture.Model("bert"), Precision: "int8"}
	job.Data.NoLabels = true
	return job
}

func TestAnEmbedderThatCannotJudgeTheTextDrawsAWarning(t *testing.T) {
	for want, c := range map[string]struct {
		embedder models.Spec
		filler   string
	}{
		"The embedder cannot read":        {models.Spec{URI: fixture.Model("bert")}, " ᚠᚢᚦᚨ ᚱᚲᚷᚹ ᚺᚾᛁᛃ"},
		"hardly tells these labels apart": {models.Spec{URI: "blind://noise"}, ""},
		"(AUROC 0.50,":                    {models.Spec{URI: "blind://zeros"}, ""},
	} {
		job, _ := backdooredJob(t)
		job.Input = fixture.Write(t, map[string]string{"a.csv": strings.ReplaceAll(fixture.BackdooredCSV(300, ""), `",`, c.filler+`",`)})
		result, err := Shortcuts(t.Context(), job, ShortcutsParams{Embedder: c.embedder, Budget: 1000})
		fixture.Must(t, err)
		if got := strings.Join(result.Manifest.Warnings, " "); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// blind gives each text a vector that has nothing to do with its words.
type blind struct{ scale float32 }

func (b blind) Embed(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		random := seed.Rand(0, text)
		vectors = append(vectors, []float32{b.scale * random.Float32(), b.scale * random.Float32(), b.scale * random.Float32()})
	}
	return vectors, nil
}

func init() {
	models.RegisterEmbedder("blind", func(_ context.Context, spec models.Spec) (models.Embedder, error) {
		if spec.URI == "blind://zeros" {
			return blind{0}, nil
		}
		return blind{1}, nil
	})
}
