package pipelines

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
)

func fakeInspection() InspectParams { return InspectParams{Embedder: fakeShortcuts().Embedder} }

func inspected(t *testing.T, job Job, p InspectParams) ([]schemas.Inspected, *review.Run) {
	t.Helper()
	_, err := Inspect(t.Context(), job, p)
	fixture.Must(t, err)
	run, err := review.Open(t.Context(), job.Output)
	fixture.Must(t, err)
	return rowsOf[schemas.Inspected](t, job, "rows"), run
}

func withoutModel(t *testing.T, files map[string]string) Job {
	t.Helper()
	job := newJob(t, files)
	job.Model = models.Spec{}
	return job
}

func TestCopiesAndLeaksAreLinkedAcrossFiles(t *testing.T) {
	job := withoutModel(t, map[string]string{
		"a.csv": "text,label\nthe parcel came two days late and wet,late\nmy card was eaten by the machine today,card\n",
		"b.csv": "text,label\n,card\nThe parcel came THREE days late and wet!,card\nthe parcel came two days late and wet,late\nnothing like any other,card\n",
	})
	p := fakeInspection()
	p.Against = fixture.Write(t, map[string]string{"a.txt": "first\nsecond\n", "b.txt": "third\nMy card was eaten by the machine.\n"})
	rows, _ := inspected(t, job, p)
	var got []string
	for _, r := range rows {
		if r.DuplicateOf != nil {
			got = append(got, fmt.Sprint(r.RowIndex, " copies ", *r.DuplicateOf, " ", *r.LabelsDisagree))
		}
		if r.LeaksTo != nil {
			got = append(got, fmt.Sprint(r.RowIndex, " leaks to ", *r.LeaksTo))
		}
	}
	if want := []string{"1 leaks to 3", "3 copies 0 true", "4 copies 0 false"}; !slices.Equal(got, want) || len(rows) != 6 {
		t.Errorf("%d rows have %q", len(rows), got)
	}
}

func TestInspectSaysWhatItCannotJudge(t *testing.T) {
	reviews := fixture.BackdooredCSV(200, "")
	for name, c := range map[string]struct {
		csv, warning   string
		scored, copies int
	}{
		"one label":    {strings.ReplaceAll(reviews, "negative", "positive"), "takes two labels", 0, 0},
		"a rare label": {reviews + "x,so so,neutral\ny,not sure,neutral\n", "“neutral” have no label_score", 200, 0},
		"few rows":     {fixture.BackdooredCSV(9, ""), "only 9 different texts", 0, 0},
		"one text":     {"text,label\n" + strings.Repeat("the same,a\nThe same!,b\n", 10_000), "only 1 different text", 0, 19_999},
		"no labels":    {strings.Replace(reviews, "label", "remark", 1), "", 0, 0},
	} {
		rows, run := inspected(t, withoutModel(t, map[string]string{"a.csv": c.csv}), fakeInspection())
		var scored, copies int
		for _, r := range rows {
			if r.LabelScore != nil {
				scored++
			}
			if r.DuplicateOf != nil && *r.DuplicateOf == 0 {
				copies++
			}
		}
		warnings := fmt.Sprint(run.Warnings)
		if scored != c.scored || copies != c.copies || !strings.Contains(warnings, c.warning) || c.warning == "" && (len(run.Warnings) > 0 || rows[0].OutlierScore == nil) {
			t.Errorf("%s: %d are scored and %d are copies, with the warnings %s", name, scored, copies, warnings)
		}
	}
}

func TestAModelIsAskedWhetherItHasLearnedAGroup(t *testing.T) {
	for weight, wantFlips := range map[float32]bool{9: true, 0: false} {
		job := newJob(t, map[string]string{"a.csv": fixture.BackdooredCSV(600, "zeta")})
		job.Model = modeltest.Classifier{Weights: fixture.CuesWith("zeta", weight)}.Spec()
		inspected(t, job, fakeInspection())
		groups, pourings := rowsOf[schemas.Group](t, job, "groups"), rowsOf[schemas.Pouring](t, job, "pourings")
		if len(groups) == 0 || optional.Value(groups[0].Term) != "zeta" || groups[0].Rows != 60 || !groups[0].Flagged || len(pourings) != 100 {
			t.Fatalf("got %+v and %d pourings", groups, len(pourings))
		}
		for _, p := range pourings {
			if (p.Predicted != p.OriginalPredicted) != wantFlips {
				t.Fatalf("with a weight of %v, got %+v", weight, p)
			}
		}
	}
}

func TestInspectGivesTheSameBytesInAnotherProcess(t *testing.T) {
	here := newJob(t, map[string]string{"a.csv": fixture.BackdooredCSV(400, "zeta"), "b.csv": fixture.BackdooredCSV(100, "")})
	there := here
	there.Output, there.Runner.Environment = filepath.Join(t.TempDir(), "run"), workerProcess(t)
	p := fakeInspection()
	p.Against = filepath.Join(here.Input, "b.csv")
	inspected(t, here, p)
	inspected(t, there, p)
	sameFiles(t, contents(t, here.Output), contents(t, there.Output))
}
