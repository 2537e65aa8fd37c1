package pipelines

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

func searched(t *testing.T, job Job, p RubbishParams) []schemas.Rubbish {
	t.Helper()
	_, err := Rubbish(t.Context(), job, p)
	fixture.Must(t, err)
	return rowsOf[schemas.Rubbish](t, job, "rubbish")
}

func TestRubbishRows(t *testing.T) {
	job := newJob(t, map[string]string{"a.csv": `premise,hypothesis,label
,“A  good” café!,1
,a good film,0
,of the,
,,1
great dogs,the dull film,
,the bad film is long and the end is near,0
`})
	short := lexicon
	short.MaxWords = 4
	job.Model = short.Spec()
	rows := searched(t, job, RubbishDefaults())
	var got []string
	for _, r := range rows {
		if got = append(got, r.Status); r.RubbishText != nil {
			got[len(got)-1] = *r.RubbishText
		} else if r.Confidence != nil || r.Queries != nil || r.Modified != nil || r.Reason == nil {
			t.Errorf("row %d was not searched, but has figures or no reason", r.RowIndex)
		}
	}
	want := []string{
		"“A  above” above!", "misclassified", "no_modifiable_words", "empty",
		"the above above", "the without without is long and the end is near",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	edits := []schemas.Edit{
		{StartByte: 6, EndByte: 10, Original: "good", Replacement: "above"}, {StartByte: 14, EndByte: 19, Original: "café", Replacement: "above"},
	}
	if r := rows[0]; !cmp.Equal(r.Edits, edits) || *r.WordCount != 3 || *r.ModificationRate != 1 || *r.Queries != 4 || *r.Truncated {
		t.Errorf("the first row is %+v", r)
	}
	if rows[1].RandomConfidence == nil || *rows[4].Context != "great dogs" || *rows[5].Modifiable != 2 || !*rows[5].Truncated {
		t.Errorf("got %+v", rows)
	}
}

func TestRubbishOptions(t *testing.T) {
	p := RubbishDefaults()
	p.Modify, p.MaxQueries = "all", 3
	if r := searched(t, newJob(t, map[string]string{"a.txt": "the good film"}), p)[0]; *r.Modified != 3 || *r.Queries != 3 || !*r.Capped {
		t.Errorf("got %+v", r)
	}
	p.Method, p.Cooling, p.MaxQueries = "magic", 2, 1
	_, err := Rubbish(t.Context(), newJob(t, nil), p)
	fixture.Invalid(t, err, "--method", "--cooling", "--max-queries-per-row")
}

func TestAResumedRunIsTheSameAndPaysOnce(t *testing.T) {
	model, spec := newSpy(t)
	calm := newJob(t, map[string]string{"a.csv": reviews(0, 30)})
	calm.Model = spec
	searched(t, calm, RubbishDefaults())

	job, failures := calm, 0
	job.Output, job.Overwrite, model.asked = t.TempDir(), true, nil
	model.hook = func(text string) (_, fatal error) {
		if strings.Contains(text, " 20 ") && failures <= 3 {
			failures++
			return nil, errors.New("the model is down")
		}
		return nil, nil
	}
	if _, err := Rubbish(t.Context(), job, RubbishDefaults()); err == nil || err.Error() != "the model is down" {
		t.Fatalf("got %v", err)
	}
	if _, err := os.Stat(filepath.Join(job.Output, "manifest.json")); err == nil {
		t.Error("an unfinished run has a manifest")
	}
	searched(t, job, RubbishDefaults()) // which outlives one more failure by itself
	sameFiles(t, contents(t, calm.Output), contents(t, job.Output))
	if again := slices.DeleteFunc(model.asked, func(text string) bool { return text != "the good film number 1 ends" }); len(again) != 1 {
		t.Errorf("a committed row was computed %d times", len(again))
	}
}

func tinyJob(t *testing.T) Job {
	t.Helper()
	return Job{
		Input: fixture.Path("examples/reviews.csv"), Data: dataset.Options{NoLabels: true},
		Model: models.Spec{URI: fixture.Model("distilbert")}, Output: t.TempDir(), Seed: 7,
	}
}

func TestAWorkerInAnotherProcessGivesTheSameBytes(t *testing.T) {
	here, there := tinyJob(t), tinyJob(t)
	here.Sample, there.Sample, there.Runner.Environment = 10, 10, workerProcess(t)
	searched(t, here, RubbishDefaults())
	searched(t, there, RubbishDefaults())
	sameFiles(t, contents(t, here.Output), contents(t, there.Output))
}

func TestARowsResultIsItsOwnAndFeedsBack(t *testing.T) {
	agps := RubbishDefaults()
	agps.Method, agps.Population, agps.Generations = "agps", 3, 2
	for _, p := range []RubbishParams{RubbishDefaults(), agps} {
		job := tinyJob(t)
		job.Model.Precision = "int8" // and yet fp32 must give the same figures back
		rows := searched(t, job, p)
		byText, texts := map[string]schemas.Rubbish{}, []string{}
		for _, r := range rows {
			byText[*r.Text], texts = r, append(texts, *r.Text)
		}
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
		shuffled := tinyJob(t)
		shuffled.Model = job.Model
		shuffled.Input = fixture.Write(t, map[string]string{"a.txt": strings.Join(texts[:12], "\n")})
		for _, r := range searched(t, shuffled, p) {
			want := byText[*r.Text]
			if want.Run, want.RowIndex = r.Run, r.RowIndex; !cmp.Equal(want, r) {
				t.Errorf("%s: %s", p.Method, cmp.Diff(want, r))
			}
		}

		back := tinyJob(t)
		back.Input, back.Data.TextColumn = filepath.Join(job.Output, "rubbish"), "rubbish_text"
		for i, got := range predict(t, back) {
			if *got.Predicted != *rows[i].OriginalPredicted || *got.Confidence != *rows[i].Confidence {
				t.Errorf("%s: %q gets %s at %v", p.Method, *got.Text, *got.Predicted, *got.Confidence)
			}
		}
	}
}

func TestADuplicateRowCostsNothing(t *testing.T) {
	model, spec := newSpy(t)
	model.SecondsPerToken = 100 // a chunk for each row
	job := newJob(t, map[string]string{"a.txt": strings.Repeat("a good film\n", 5)})
	job.Model = spec
	rows := searched(t, job, RubbishDefaults())
	model.asked = model.asked[:len(model.asked)-len(RubbishDefaults().Substitutes)-1] // the cues and their control come last
	if distinct := slices.Compact(slices.Sorted(slices.Values(model.asked))); len(distinct) != len(model.asked) || *rows[4].Queries != *rows[0].Queries {
		t.Errorf("%d texts were asked, of which %d differ", len(model.asked), len(distinct))
	}
}
