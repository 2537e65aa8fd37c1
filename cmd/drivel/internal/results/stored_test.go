package results_test

import (
	"bytes"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/cmd/drivel/internal/gate"
	"github.com/drivel-go/drivel/cmd/drivel/internal/results"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/schemas"
)

// rewrite reads a stored table whole, and writes it as this release would.
func rewrite[T any](t *testing.T, r *review.Run, name string) (folder string) {
	t.Helper()
	declared, _ := catalog.TableNamed(name)
	rows, err := review.All[T](t.Context(), r, declared)
	fixture.Must(t, err)
	var file bytes.Buffer
	fixture.Must(t, table.Write(&file, table.Format(r.OutputFormat), func(yield func([]T, error) bool) { yield(rows, nil) }))
	return fixture.Write(t, map[string]string{"part." + r.OutputFormat: file.String()})
}

var rewriters = map[string]func(*testing.T, *review.Run, string) string{
	"predictions": rewrite[schemas.Prediction], "rubbish": rewrite[schemas.Rubbish], "cues": rewrite[schemas.Cue], "paths": rewrite[schemas.Step],
	"transfers": rewrite[schemas.Transfer], "words": rewrite[schemas.Word], "perturbations": rewrite[schemas.Perturbation], "summary": rewrite[schemas.Metric],
}

// The folders in testdata/released are never changed. A release that cannot open one must migrate it.
func TestReleasedRunsKeepOpening(t *testing.T) {
	stored, _ := filepath.Glob(fixture.Path("testdata/released/format-*/*"))
	var all []*review.Run
	var pairs []string
	for _, folder := range stored {
		runs, failed, err := results.Find(t.Context(), folder)
		if fixture.Must(t, err); len(failed) > 0 {
			t.Errorf("%s has failed cells", folder)
		}
		all = append(all, runs...)
	}
	seen := map[string]bool{}
	for _, r := range all {
		for name := range r.Tables {
			pairs, seen[name+r.OutputFormat] = append(pairs, filepath.Join(r.Location, name), rewriters[name](t, r, name)), true
			if r.Tables[name].Rows == 0 {
				t.Errorf("%s has an empty %s, which shows nothing", r.Location, name)
			}
		}
		rules := gate.Defaults()
		rules.MinRows, rules.MaxErrorRate = 1, 1
		baseline := map[bool][]*review.Run{true: {r}}[r.Command != "transfer"]
		outcome, err := rules.Check(t.Context(), []*review.Run{r}, baseline)
		fixture.Must(t, err)
		results := outcome.Results
		for _, c := range results {
			// The gate counts again from the rows, and must come to the stored summary.
			if want := r.Metric(strings.Fields(c.Check)[0], "").Value; !c.Passed || c.Baseline != nil && math.Abs(*c.Value-*want) > 1e-9 {
				t.Errorf("%s: %+v", r.Location, c)
			}
		}
	}
	if len(seen) != 2*len(rewriters) || !bytes.Contains(render(t, all...), []byte("Attribution path")) {
		t.Errorf("of each table in each format, there are only %v, or the report is not whole", seen)
	}
	fixture.Python(t, "same_columns.py", pairs...)
}
