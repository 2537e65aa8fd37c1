package augment_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/pipelines"
	"github.com/drivel-go/drivel/schemas"
)

func TestMain(m *testing.M) {
	beam.Init()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

func newJob(t *testing.T, files map[string]string) pipelines.Job {
	t.Helper()
	lexicon := modeltest.Classifier{Weights: map[string]float32{"good": 2, "great": 3, "bad": -2, "dull": -1, "above": 3, "without": -3}}
	return pipelines.Job{Input: fixture.Write(t, files), Model: lexicon.Spec(), Output: filepath.Join(t.TempDir(), "run")}
}

func searched(t *testing.T, job pipelines.Job, p pipelines.RubbishParams) {
	t.Helper()
	_, err := pipelines.Rubbish(t.Context(), job, p)
	fixture.Must(t, err)
}

func predict(t *testing.T, job pipelines.Job) (rows []schemas.Prediction) {
	t.Helper()
	_, err := pipelines.Predict(t.Context(), job)
	fixture.Must(t, err)
	for row, err := range table.Read[schemas.Prediction](t.Context(), job.Output, "predictions") {
		fixture.Must(t, err)
		rows = append(rows, row)
	}
	return rows
}
