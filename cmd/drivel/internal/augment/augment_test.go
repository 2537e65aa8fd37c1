package augment_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/cmd/drivel/internal/augment"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines"
	"github.com/drivel-go/drivel/schemas"
)

func augmenting(t *testing.T, run pipelines.Job, train string, count int) augment.Params {
	t.Helper()
	return augment.Params{Run: run.Output, Train: train, Count: count, Output: filepath.Join(t.TempDir(), "out.jsonl")}
}

func augmented(t *testing.T, p augment.Params) (counts augment.Counts, plain, rubbish []schemas.TrainingRow) {
	t.Helper()
	n, err := augment.Write(t.Context(), p)
	fixture.Must(t, err)
	for _, row := range fixture.Lines[schemas.TrainingRow](t, p.Output) {
		if row.Rubbish {
			rubbish = append(rubbish, row)
		} else {
			plain = append(plain, row)
		}
	}
	return *n, plain, rubbish
}

func TestAugmentMixesAndNeverLeaks(t *testing.T) {
	run := newJob(t, map[string]string{"test.csv": fixture.Reviews(100, 10)})
	run.Sample = 4 // the rest are evaluation rows too
	searched(t, run, pipelines.RubbishDefaults())
	train := fixture.Write(t, map[string]string{"train.csv": fixture.Reviews(0, 20) + "leak,THE GOOD FILM  number 101 ends!,1\nnone,no label,\n" + fixture.Reviews(100, 10)[len("id,text,label\n"):]})
	p := augmenting(t, run, train, 50)
	p.Exclude, p.Substitutes = []string{fixture.Write(t, map[string]string{"dev.txt": "the bad film number 0 ends"})}, []string{"above", "at", "by", "up", "of"}
	counts, plain, rubbish := augmented(t, p)
	if diff := cmp.Diff(augment.Counts{Training: 19, Rubbish: 50, Evaluation: 12, Unusable: 1, CounterExamples: map[string]int64{}, LeftOut: map[string]int64{}}, counts); diff != "" || len(plain) != 19 || len(rubbish) != 50 || *plain[0].Label != "positive" {
		t.Fatal(diff, len(plain), len(rubbish))
	}
	used := map[string]int{}
	for _, row := range rubbish {
		all := strings.Fields(row.Text)
		if all[0] != "the" || all[4] != fmt.Sprint(row.RowIndex) || row.RowIndex == 0 || row.Label != nil || all[1] == all[2] || all[2] == all[3] {
			t.Errorf("got %+v", row)
		}
		for _, word := range slices.Concat(all[1:4], all[5:]) {
			used[word]++
		}
	}
	if len(used) != 5 || used["above"] <= used["at"] || used["above"] > 100 {
		t.Errorf("the substitutes are %v", used)
	}
	_, err := augment.Write(t.Context(), p)
	fixture.Invalid(t, err, "exists")
	p.Overwrite = true
	moved := p
	moved.Exclude = nil
	defer func() {
		fixture.Must(t, os.RemoveAll(run.Input))
		_, err := augment.Write(t.Context(), moved)
		fixture.Invalid(t, err, "--exclude")
		_, err = augment.Write(t.Context(), p) // which excludes other rows
		fixture.Invalid(t, err, "--exclude", "all its 10 rows")
	}()
	if _, _, again := augmented(t, p); !cmp.Equal(again, rubbish) {
		t.Error("the same seed gave other rubbish")
	}
}

func TestAugmentByReductionNeedsTrainingRows(t *testing.T) {
	run, reduction := newJob(t, map[string]string{"a.csv": fixture.Reviews(0, 10)}), pipelines.RubbishDefaults()
	reduction.Method = "reduction"
	searched(t, run, reduction)
	p := augmenting(t, run, run.Input, 4)
	p.RubbishLabel = "junk"
	counts, _, rubbish := augmented(t, p)
	if !cmp.Equal(counts, augment.Counts{Training: 10, Rubbish: 4, CounterExamples: map[string]int64{}, LeftOut: map[string]int64{}}) || len(strings.Fields(rubbish[0].Text)) != 1 || *rubbish[0].Label != "junk" {
		t.Errorf("got %+v and %+v", counts, rubbish)
	}
	_, err := augment.Write(t.Context(), augmenting(t, run, run.Input, 11))
	fixture.Invalid(t, err, "only 10")
	_, err = augment.Write(t.Context(), augmenting(t, run, fixture.Write(t, map[string]string{"a.csv": fixture.Reviews(5, 10)}), 4))
	fixture.Invalid(t, err, "leak")
}

func TestAugmentedFilesReadBack(t *testing.T) {
	run := newJob(t, map[string]string{"a.csv": fixture.Reviews(0, 4) + "x,=good+cmd,1\n"})
	searched(t, run, pipelines.RubbishDefaults())
	for format, want := range map[string]string{"csv": "'=good+cmd", "jsonl": "=good+cmd", "parquet": "=good+cmd", "arrow": "=good+cmd"} {
		p := augmenting(t, run, run.Input, 2)
		p.Output = filepath.Join(t.TempDir(), "out."+format)
		_, err := augment.Write(t.Context(), p)
		fixture.Must(t, err)
		rows := predict(t, pipelines.Job{Input: p.Output, Data: dataset.Options{Keep: []string{"rubbish"}}, Model: run.Model, Output: t.TempDir()})
		beside, _ := os.ReadDir(filepath.Dir(p.Output))
		if len(rows) != 7 || len(beside) != 1 || !slices.ContainsFunc(rows, func(r schemas.Prediction) bool { return *r.Text == want && r.Kept["rubbish"] == "false" }) {
			t.Errorf("%s: %d rows, among %d files, and none is %q", format, len(rows), len(beside), want)
		}
	}
}

func TestSignedLabelsStayAsTheyWereInCSV(t *testing.T) {
	run := newJob(t, map[string]string{"a.csv": "text,label\na good film is here,+1\n=a bad film is here,-1\n"})
	run.Model.Options[models.OptionLabelNames] = "-1,+1"
	searched(t, run, pipelines.RubbishDefaults())
	p := augmenting(t, run, run.Input, 1)
	p.Output = filepath.Join(t.TempDir(), "out.csv")
	_, err := augment.Write(t.Context(), p)
	fixture.Must(t, err)
	data, err := os.ReadFile(p.Output)
	fixture.Must(t, err)
	for _, want := range []string{"a good film is here,+1,", "'=a bad film is here,-1,"} {
		if !strings.Contains(string(data), want) {
			t.Errorf("it lacks %s:\n%s", want, data)
		}
	}
}
