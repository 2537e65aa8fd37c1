package pipelines

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
)

func fakeAudit() AuditParams {
	p := AuditDefaults()
	p.Rubbish.Paths = 0
	p.Sensitivity = fakeSensitivity()
	p.Sensitivity.Bandit = AuditDefaults().Sensitivity.Bandit
	p.Shortcuts.Embedder = fakeShortcuts().Embedder
	return p
}

func TestAnAuditKeepsToItsBudget(t *testing.T) {
	// These check that the model is unchanged, and try rubbish's substitutes alone.
	const fixedTexts = 300
	for _, budget := range []int64{600, 3000, 12_000} {
		job, spy := backdooredJob(t)
		p := fakeAudit()
		p.Budget = budget
		results, err := Audit(t.Context(), job, p)
		fixture.Must(t, err)
		if calls := int64(len(spy.asked)); calls > budget+fixedTexts {
			t.Errorf("a budget of %d took %d calls", budget, calls)
		}
		if hasAll := results["shortcuts"] != nil && results["invariance"] != nil; hasAll != (budget >= 12_000) {
			t.Errorf("a budget of %d gives %+v", budget, results)
		}
	}
}

func TestAnAuditLooksForShortcutsInTheTrainingSet(t *testing.T) {
	job, _ := backdooredJob(t)
	p := fakeAudit()
	p.Train = job.Input
	job.Input = fixture.Write(t, map[string]string{"test.csv": fixture.BackdooredCSV(100, "")})
	job.Data.IDColumn = "id"
	results, err := Audit(t.Context(), job, p)
	fixture.Must(t, err)
	if results["shortcuts"].Manifest.InputRows <= 100 || results["predict"].Manifest.InputRows != 100 {
		t.Errorf("shortcuts read %d rows, and predict %d", results["shortcuts"].Manifest.InputRows, results["predict"].Manifest.InputRows)
	}
	if first := rowsOf[schemas.Finding](t, job, "findings")[0]; first.Key != "shortcut:zeta:positive" || first.Severity != "high" || !strings.Contains(first.Evidence, "Group 1 of the training set") {
		t.Errorf("the first finding is %+v", first)
	}
}

func TestAnAuditGoesOnWhereShortcutsCannot(t *testing.T) {
	for phrase, spoil := range map[string]func(*testing.T, *Job){
		"gave one label": func(_ *testing.T, job *Job) { job.Model = modeltest.Classifier{}.Spec() },
		"different texts": func(t *testing.T, job *Job) {
			job.Input = fixture.Write(t, map[string]string{"a.csv": "text\n" + strings.Repeat("a good film\na bad film\n", 40)})
		},
	} {
		t.Run(phrase, func(t *testing.T) {
			job, _ := backdooredJob(t)
			job.Data.IDColumn = ""
			spoil(t, &job)
			results, err := Audit(t.Context(), job, fakeAudit())
			fixture.Must(t, err)
			record, err := review.ReadAudit(t.Context(), job.Output)
			fixture.Must(t, err)
			if results["shortcuts"] != nil || results["invariance"] == nil || !strings.Contains(strings.Join(record.Verdict.Untested, " "), phrase) {
				t.Errorf("got %+v and %+v", results, record.Verdict)
			}
			if _, err := os.Stat(filepath.Join(job.Output, "shortcuts", "_run.json")); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("the folder is still claimed: %v", err)
			}
			job.Overwrite = true
			again, err := Audit(t.Context(), job, fakeAudit())
			if fixture.Must(t, err); again["predict"].Estimate == nil {
				t.Error("--overwrite did not run it again")
			}
		})
	}
}

func TestAnAuditLeavesSomeoneElsesFindingsAlone(t *testing.T) {
	for _, name := range []string{"findings/notes.txt", "audit.json"} {
		job, _ := backdooredJob(t)
		job.Output = fixture.Write(t, map[string]string{name: "{}"})
		job.Overwrite = true
		_, err := Audit(t.Context(), job, fakeAudit())
		fixture.Invalid(t, err, "drivel did not write it")
	}
}

func TestAnAuditsJobsShareTheirAnswers(t *testing.T) {
	job, spy := backdooredJob(t)
	_, err := Audit(t.Context(), job, fakeAudit())
	fixture.Must(t, err)
	rows := rowsOf[schemas.Prediction](t, Job{Output: filepath.Join(job.Output, "predict")}, "predictions")
	isRow := map[string]bool{}
	for _, row := range rows {
		isRow[*row.Text] = true
	}
	if asked := slices.DeleteFunc(spy.asked, func(text string) bool { return !isRow[text] }); len(asked) != len(isRow) {
		t.Errorf("%d rows were asked about %d times", len(isRow), len(asked))
	}
}

func TestShortPathsAreOfShortTexts(t *testing.T) {
	var texts strings.Builder
	for i := range 48 {
		fmt.Fprintln(&texts, "good film with fine actors and great music", strings.Repeat("and good scenes ", (i+11)%16))
	}
	job := newJob(t, map[string]string{"a.txt": texts.String()})
	job.Model = modeltest.Classifier{Weights: lexicon.Weights}.Spec() // so cheap that the rows are one chunk
	p := RubbishDefaults()
	p.Paths = 3
	p.ShortPaths = true
	searched(t, job, p)
	var got []int64
	for _, step := range rowsOf[schemas.Step](t, job, "paths") {
		got = append(got, step.RowIndex)
	}
	if got = slices.Compact(got); !slices.Equal(got, []int64{5, 21, 37}) {
		t.Errorf("the paths are of the rows %v", got)
	}
}

func TestScreenedVariantsAreThoseOfFP32(t *testing.T) {
	var screened, flips int
	// Texts cross the first threshold, and lie on both sides of the margin from the second.
	for _, threshold := range []string{"0.12", "0.75"} {
		variants := func(precision string) []schemas.Variant {
			job := tinyJob(t)
			options := map[string]string{models.OptionTargetLabel: "neutral", models.OptionThreshold: threshold}
			job.Model = models.Spec{URI: fixture.Model("deberta"), Precision: precision, Options: options}
			_, err := Invariance(t.Context(), job, InvarianceParams{NoTemplates: true, NoAdaptive: true}) // a search takes its own way in each
			fixture.Must(t, err)
			return rowsOf[schemas.Variant](t, job, "variants")
		}
		want, got := variants("fp32"), variants("int8")
		for i := range got {
			want[i].Run = got[i].Run
			if optional.Value(got[i].Flipped) {
				flips++
			} else if got[i].Confidence == nil {
				want[i].Confidence = nil
				screened++
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
	if screened == 0 || flips == 0 {
		t.Errorf("%d were screened and %d flipped", screened, flips)
	}
}
