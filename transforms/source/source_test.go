package source_test

import (
	"fmt"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/beamtest"
	"github.com/drivel-go/drivel/transforms/source"
)

func TestMain(m *testing.M) { beamtest.Main(m) }

func init() { beam.RegisterFunction(eachRow) }

func describe(r schemas.Row) string { return fmt.Sprintf("%d %s %s", r.RowIndex, r.Text, r.Label) }

func eachRow(_ string, rows []schemas.Row, emit func(string)) {
	for _, r := range rows {
		emit(describe(r))
	}
}

func open(t *testing.T, files map[string]string) (*dataset.Dataset, []dataset.Split) {
	t.Helper()
	data, splits, err := source.Open(t.Context(), fixture.Write(t, files), dataset.Options{}, modeltest.Classifier{}.Spec())
	fixture.Must(t, err)
	return data, splits
}

func TestReadGivesTheRowsOfAll(t *testing.T) {
	data, splits := open(t, map[string]string{"a.csv": fixture.Reviews(0, 2500), "b.csv": fixture.Reviews(0, 0), "c.csv": fixture.Reviews(2500, 3)})
	var want []string
	for row, err := range data.All(t.Context(), splits) {
		fixture.Must(t, err)
		want = append(want, describe(row))
	}
	if len(want) != 2503 {
		t.Fatalf("there are %d rows", len(want))
	}
	beamtest.Pass(t, func(s beam.Scope) { beamtest.Says(s, eachRow, beam.Must(source.Read(s, data, splits)), want...) })
}

func TestAnUnknownLabelInALaterFileFailsTheRead(t *testing.T) {
	data, splits := open(t, map[string]string{"a.csv": "text,label\nfine,positive\n", "b.csv": "text,label\nfine,odd\n"})
	err := beamtest.Run(t, func(s beam.Scope) { beam.Must(source.Read(s, data, splits)) })
	fixture.Invalid(t, err, `"odd"`)
}

func TestAWrongInputIsRefused(t *testing.T) {
	beamtest.Refuses(t, func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) {
		return rows(source.Splits(s, in, source.Params{Dataset: &dataset.Dataset{}}))
	})
}

func rows(rows, _ beam.PCollection, err error) (beam.PCollection, error) { return rows, err }

func TestGoldLabelsGetTheModelsNames(t *testing.T) {
	data, splits := open(t, map[string]string{"a.csv": "text,label\nfine,POSITIVE\npoor,0\n"})
	beamtest.Pass(t, func(s beam.Scope) {
		beamtest.Says(s, eachRow, beam.Must(source.Read(s, data, splits)), "0 fine positive", "1 poor negative")
	})
}
