package pipelines

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/schemas"
)

// predictAround calls planned between the plan and the model's first call.
func predictAround(t *testing.T, job Job, planned func()) error {
	ctx := run.InterceptJobs(t.Context(), func(stage string, _ *beam.Pipeline, submit func() error) error {
		if stage == "compute" {
			planned()
		}
		return submit()
	})
	_, err := Predict(ctx, job)
	return err
}

func TestOnlyRowsThatCannotBeReadAgainAreCopied(t *testing.T) {
	var lines strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&lines, "{\"text\": \"good film %d\"}\n", i)
	}
	var tables [][]schemas.Prediction
	// A file has three chunks. Another encoding has each copied, and a bad line its own.
	for encoding, wantCopies := range map[string]int{"": 1, "windows-1252": 6} {
		job := newJob(t, map[string]string{"a.jsonl": lines.String(), "b.jsonl": lines.String() + "{oops\n"})
		job.Data.Encoding = encoding
		job.Model = modeltest.Classifier{Weights: fixture.Cues(), SecondsPerToken: 1e-7}.Spec()
		fixture.Must(t, predictAround(t, job, func() {
			if copies, _ := filepath.Glob(filepath.Join(job.Output, "_work/run-*/input/*")); len(copies) != wantCopies {
				t.Errorf("in %q, the copies are %q", encoding, copies)
			}
		}))
		tables = append(tables, rowsOf[schemas.Prediction](t, job, "predictions"))
	}
	if last := tables[0][40_000]; last.RowIndex != 40_000 || !strings.Contains(*last.Reason, "line 20001") {
		t.Errorf("the last row is %+v", last)
	}
	for i := 0; i < 40_000; i += 97 {
		if diff := cmp.Diff(tables[0][i].Example, tables[1][i].Example); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestAfterThePlanAnInputMayGrowButNotChange(t *testing.T) {
	const before = "text\na good film\na bad film\n"
	for after, isHarmless := range map[string]bool{before: true, before + "a new film\n": true, "text\na bad film\na good film\n": false, "te": false} {
		job := newJob(t, map[string]string{"a.csv": before})
		err := predictAround(t, job, func() {
			fixture.Must(t, os.WriteFile(filepath.Join(job.Input, "a.csv"), []byte(after), 0o644))
		})
		if !isHarmless {
			fixture.Invalid(t, err, "a.csv", "changed")
		} else if fixture.Must(t, err); len(rowsOf[schemas.Prediction](t, job, "predictions")) != 2 {
			t.Errorf("%q changed the rows", after)
		}
	}
}
