package pipelines

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
)

func fakeAudit() AuditParams {
	p := AuditDefaults()
	p.Rubbish.Paths = 0
	p.Sensitivity = fakeSensitivity()
	p.Shortcuts = fakeShortcuts()
	return p
}

func TestAnAuditKeepsToItsBudget(t *testing.T) {
	// Each job first asks a model without files about a few fixed texts, and rubbish about each substitute.
	const fixedTexts = 100
	for _, budget := range []int64{600, 3000, 12_000, 30_000} {
		job, spy := backdooredJob(t)
		p := fakeAudit()
		p.Budget = budget
		results, err := Audit(t.Context(), job, p)
		fixture.Must(t, err)
		if calls := int64(len(spy.asked)); calls > budget+fixedTexts {
			t.Errorf("a budget of %d took %d calls", budget, calls)
		}
		if hasAll := results.Shortcuts != nil && results.Invariance != nil; hasAll != (budget >= 12_000) {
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
	if results.Shortcuts.Manifest.InputRows <= 100 || results.Predict.Manifest.InputRows != 100 {
		t.Errorf("shortcuts read %d rows, and predict %d", results.Shortcuts.Manifest.InputRows, results.Predict.Manifest.InputRows)
	}
	if first := rowsOf[schemas.Finding](t, job, "findings")[0]; first.Key != "shortcut:zeta:positive" || first.Severity != "high" || len(first.Examples) != 3 {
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
			if results.Shortcuts != nil || results.Invariance == nil || !strings.Contains(strings.Join(record.Verdict.Untested, " "), phrase) {
				t.Errorf("got %+v and %+v", results, record.Verdict)
			}
			if _, err := os.Stat(filepath.Join(job.Output, "shortcuts", "_run.json")); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("the folder is still claimed: %v", err)
			}
			job.Overwrite = true
			again, err := Audit(t.Context(), job, fakeAudit())
			if fixture.Must(t, err); again.Predict.Estimate == nil {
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
