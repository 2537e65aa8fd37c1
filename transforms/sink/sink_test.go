package sink_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/beamtest"
	"github.com/drivel-go/drivel/transforms/sink"
)

func TestMain(m *testing.M) { beamtest.Main(m) }

func init() { beam.RegisterFunction(totalRows) }

func totalRows(m schemas.Metric, emit func(string)) {
	if m.Metric == "rows" && m.Label == nil {
		emit(fmt.Sprint(*m.Value))
	}
}

func predicted(row int64) schemas.Prediction {
	example := schemas.Example{Source: schemas.Source{RowIndex: row}, Status: schemas.StatusOK, Text: new("text")}
	return schemas.Prediction{Example: example, Predicted: new("positive"), Confidence: new(0.9)}
}

func write(t *testing.T, p sink.Params) (rows []string) {
	t.Helper()
	beamtest.Pass(t, func(s beam.Scope) {
		batches := beam.Flatten(s,
			beamtest.Batch(s, "c", predicted(3)), beamtest.Batch(s, "a", predicted(0), predicted(1)), beamtest.Batch(s, "b", predicted(2)))
		beamtest.Says(s, totalRows, beam.Must(sink.Write(t.Context(), s, p, batches)), "4")
	})
	for r, err := range table.Read[schemas.Prediction](t.Context(), p.Output, "predictions") {
		fixture.Must(t, err)
		rows = append(rows, fmt.Sprint(r.RowIndex, r.RunID, r.Tags["team"]))
	}
	return rows
}

func TestRowsAreStampedAndInTheOrderOfTheirKeys(t *testing.T) {
	for _, format := range []table.Format{table.Parquet, table.Arrow} {
		rows := write(t, sink.Params{Output: t.TempDir(), Format: format, RunID: "r", Tags: map[string]string{"team": "t"}})
		if !slices.Equal(rows, []string{"0rt", "1rt", "2rt", "3rt"}) {
			t.Errorf("%s has %q", format, rows)
		}
	}
}

func TestSeveralPartsHoldEachRowOnce(t *testing.T) {
	folder := t.TempDir()
	rows := write(t, sink.Params{Output: folder, Parts: 100})
	files, _ := filepath.Glob(filepath.Join(folder, "predictions", "*"))
	slices.Sort(rows)
	if len(files) < 2 || !slices.Equal(rows, []string{"0", "1", "2", "3"}) {
		t.Errorf("%q hold %q", files, rows)
	}
}

func TestNothingIsReplaced(t *testing.T) {
	folder := fixture.Write(t, map[string]string{"predictions/mine.txt": "mine"})
	_, s := beam.NewPipelineWithRoot()
	_, err := sink.Write(t.Context(), s, sink.Params{Output: folder}, beamtest.Batch(s, "k", predicted(0)))
	fixture.Invalid(t, err, "predictions")
}

func TestTablesOfTwoJobsAreRefused(t *testing.T) {
	_, s := beam.NewPipelineWithRoot()
	_, err := sink.Write(t.Context(), s, sink.Params{Output: t.TempDir()}, beamtest.Batch(s, "k", predicted(0)), beamtest.Batch(s, "k", schemas.Cue{}))
	fixture.Invalid(t, err, "tables of one job")
}

func TestAMissingGuardStopsAPart(t *testing.T) {
	folder := t.TempDir()
	err := beamtest.Run(t, func(s beam.Scope) {
		beam.Must(sink.Parts(s, beamtest.Batch(s, "predictions/part-00000.parquet", predicted(0)), sink.Params{Output: folder, Guard: "gone"}))
	})
	fixture.Invalid(t, err, "given to another run")
	if files, _ := filepath.Glob(filepath.Join(folder, "predictions", "part-*")); len(files) > 0 {
		t.Errorf("it wrote %q", files)
	}
}

func TestAWrongInputIsRefused(t *testing.T) {
	beamtest.Refuses(t, func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) {
		return sink.Write(t.Context(), s, sink.Params{Output: t.TempDir()}, in)
	})
}
