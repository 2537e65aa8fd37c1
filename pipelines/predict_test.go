package pipelines

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

func TestPredictAccountsForEveryRow(t *testing.T) {
	for _, format := range []table.Format{table.Parquet, table.Arrow} {
		model, spec := newSpy(t)
		model.hook = func(text string) (inRow, _ error) { return map[string]error{"poison": errors.New("no")}[text], nil }
		job := newJob(t, map[string]string{
			"a.csv": "id,text,label,from\nx,good,1,web\ny, ,0,\n",
			"b.csv": "id,text,label,from\ntoo,many,fields,are,here\nz,poison,,\n",
		})
		job.Model, job.OutputFormat, job.Tags = spec, format, map[string]string{"night": "1"}
		job.Data = dataset.Options{IDColumn: "id", Keep: []string{"from"}}
		result, err := Predict(t.Context(), job)
		fixture.Must(t, err)

		run, p := schemas.Run{RunID: result.Manifest.RunID, Tags: job.Tags}, 1/(1+math.Exp(-2))
		want := []schemas.Prediction{
			{Run: run, Example: schemas.Example{
				Source: schemas.Source{ID: new("x"), Kept: map[string]string{"from": "web"}}, Status: "ok", Text: new("good"), Label: new("positive"),
			}, Predicted: new("positive"), Confidence: &p, Probabilities: []float64{1 - p, p}, Truncated: new(false)},
			{Run: run, Example: schemas.Example{
				Source: schemas.Source{RowIndex: 1, ID: new("y")}, Status: "empty", Reason: new("the text is empty"), Text: new(" "), Label: new("negative"),
			}},
			{Run: run, Example: schemas.Example{Source: schemas.Source{RowIndex: 2}, Status: "error", Reason: new("line 2 has 5 fields, not 4")}},
			{Run: run, Example: schemas.Example{Source: schemas.Source{RowIndex: 3, ID: new("z")}, Status: "error", Reason: new("no"), Text: new("poison")}},
		}
		if diff := cmp.Diff(want, rowsOf[schemas.Prediction](t, job, "predictions"), cmpopts.EquateEmpty(), cmpopts.EquateApprox(0, 1e-15)); diff != "" {
			t.Errorf("%s:\n%s", format, diff)
		}
		if files := contents(t, job.Output); len(files) != 8 || result.Manifest.Tables["predictions"].Rows != 4 {
			t.Errorf("%s: %d files, and the manifest %+v", format, len(files), result.Manifest)
		}
	}
}

func TestSamples(t *testing.T) {
	sample := func(files map[string]string, change func(*Job)) (texts []string) {
		job := newJob(t, files)
		job.Sample = 20
		change(&job)
		for _, p := range predict(t, job) {
			if texts = append(texts, *p.Text); *p.Text != fmt.Sprintf("the %s film number %d ends", []string{"bad", "good"}[p.RowIndex%2], p.RowIndex) {
				t.Errorf("row %d is %q", p.RowIndex, *p.Text)
			}
		}
		return texts
	}
	one, same := map[string]string{"a.csv": reviews(0, 200)}, func(*Job) {}
	first := sample(one, same)
	if split := sample(map[string]string{"a.csv": reviews(0, 70), "b.csv": reviews(70, 130)}, same); len(first) != 20 || !slices.Equal(first, split) {
		t.Errorf("one file gives %q, two give %q", first, split)
	}
	// A row of the old data that is in the grown data's sample had one of the smallest hashes before, too.
	for _, text := range sample(map[string]string{"a.csv": reviews(0, 220)}, same) {
		var n int
		if _, _ = fmt.Sscanf(text, "the %s film number %d", new(string), &n); n < 200 && !slices.Contains(first, text) {
			t.Errorf("%q is new to the sample", text)
		}
	}
	if slices.Equal(first, sample(one, func(j *Job) { j.Seed = math.MaxUint64 })) {
		t.Error("another seed gives the same sample")
	}
	if got := sample(one, func(j *Job) { j.OnlyLabel, j.Sample = "POSITIVE", 500 }); len(got) != 100 {
		t.Errorf("%d positive rows", len(got))
	}
	job := newJob(t, map[string]string{"a.txt": "same\nsame\nsame\n"})
	if job.Sample = 2; len(predict(t, job)) != 2 {
		t.Error("equal texts overfill a sample")
	}
}

// More rows than a block, so that their counts pass through the run's folder.
func TestALargeSampleIsTheSameHoweverItsRowsAreFiled(t *testing.T) {
	lines := func(from, to int) string {
		var b strings.Builder
		for i := from; i < to; i++ {
			fmt.Fprintln(&b, "film", i%7, "of", i%1000*(i%2))
		}
		return b.String()
	}
	const rows = 40_000
	var samples [2][]int64
	for n, files := range []map[string]string{{"a.txt": lines(0, rows)}, {"a.txt": lines(0, 99), "b.txt": lines(99, rows)}} {
		job := newJob(t, files)
		job.Sample = 50
		for _, p := range predict(t, job) {
			samples[n] = append(samples[n], p.RowIndex)
		}
	}
	if len(samples[0]) != 50 || !slices.Equal(samples[0], samples[1]) {
		t.Errorf("one file gives %v, and two give %v", samples[0], samples[1])
	}
}

func TestBadInputLosesNothing(t *testing.T) {
	model, spec := newSpy(t)
	job := newJob(t, map[string]string{"a.csv": reviews(0, 3000) + "late,text,neutral\n"})
	job.Model = spec
	_, err := Predict(t.Context(), job)
	if fixture.Invalid(t, err, `"neutral"`); len(model.asked) > 0 {
		t.Error("the model worked before the input was checked")
	}
	bad := job
	job.Data.LabelMap = map[string]string{"neutral": "-"}
	predict(t, job) // the corrected command is no mismatch
	before := contents(t, job.Output)

	bad.Overwrite = true
	_, err = Predict(t.Context(), bad)
	fixture.Invalid(t, err, `"neutral"`)
	own := job
	own.Input, own.Data, own.Overwrite = filepath.Join(job.Output, "predictions"), dataset.Options{}, true
	_, err = Predict(t.Context(), own)
	fixture.Invalid(t, err, "the input lies in")
	sameFiles(t, before, contents(t, job.Output))
}

func TestAFolderBelongsToOneRun(t *testing.T) {
	model, spec := newSpy(t)
	job := newJob(t, map[string]string{"a.csv": reviews(0, 5)})
	job.Model = spec
	first := predict(t, job)
	if predict(t, job); len(model.asked) != 5 {
		t.Error("a finished run ran again")
	}
	for want, change := range map[string]func(*Job){
		"seed was 0 and is now 1": func(j *Job) { j.Seed = 1 },
		"model was sha256":        func(j *Job) { j.Model = lexicon.Spec() },
		"tag a was absent":        func(j *Job) { j.Tags = map[string]string{"a": ""} },
		"input a.csv was":         func(j *Job) { j.Input = fixture.Write(t, map[string]string{"a.csv": reviews(0, 6)}) },
	} {
		other := job
		change(&other)
		_, err := Predict(t.Context(), other)
		fixture.Invalid(t, err, want, "--overwrite")
	}
	notes := filepath.Join(job.Output, "notes.txt")
	fixture.Must(t, os.WriteFile(notes, []byte("mine"), 0o644))
	job.Seed, job.Overwrite, job.OutputFormat = 1, true, table.Arrow
	if second := predict(t, job); len(second) != 5 || second[0].RunID == first[0].RunID || contents(t, job.Output)["notes.txt"] != "mine" {
		t.Errorf("after --overwrite: %+v", second)
	}
	job.Output = fixture.Write(t, map[string]string{"summary/mine.txt": "mine"})
	_, err := Predict(t.Context(), job)
	fixture.Invalid(t, err, "is in the way", "summary/mine.txt")
}

func TestADryRunWritesNothing(t *testing.T) {
	model, spec := newSpy(t)
	job := newJob(t, map[string]string{"a.csv": reviews(0, 50)})
	job.Model, job.DryRun, job.Sample = spec, true, 10
	result, err := Predict(t.Context(), job)
	fixture.Must(t, err)
	if e := result.Estimate; e.InputRows != 50 || e.SelectedRows != 10 || e.Queries != 10 || e.CoreSeconds <= 0 {
		t.Errorf("the estimate is %+v", e)
	}
	if _, err := os.Stat(job.Output); err == nil || len(model.asked) > 0 {
		t.Error("it wrote the output or asked the model")
	}
}

func TestRealModelOnSST2(t *testing.T) {
	fixture.Hub(t, fixture.SST2)
	want := fixture.Lines[struct{ Positive float64 }](t, fixture.Path("testdata/real/sst2-dev.jsonl"))
	right, worst := 0, 0.0
	for i, p := range predict(t, Job{Input: fixture.Data(t, "sst2/dev.tsv"), Model: models.Spec{URI: fixture.SST2}, Output: t.TempDir()}) {
		if worst = max(worst, math.Abs(p.Probabilities[1]-want[i].Positive)); *p.Predicted == *p.Label {
			right++
		}
	}
	if t.Logf("%d right, and within %.2g of transformers", right, worst); right != 794 || worst > 1e-4 {
		t.Fail()
	}
}
