package batch_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/batch"
	"github.com/drivel-go/drivel/transforms/internal/beamtest"
)

func TestMain(m *testing.M) { beamtest.Main(m) }

func init() { beam.RegisterFunction(describe) }

func describe(key string, rows []schemas.Row) string { return fmt.Sprint(key, " has ", len(rows)) }

func numbered(texts ...string) (rows []schemas.Row) {
	for i, text := range texts {
		rows = append(rows, schemas.Row{Source: schemas.Source{RowIndex: int64(i)}, Text: text})
	}
	return rows
}

func TestEachLimitEndsABatch(t *testing.T) {
	want := []string{"k-000000000000-000000000001 has 2", "k-000000000002-000000000002 has 1"}
	beamtest.Pass(t, func(s beam.Scope) {
		rows := beamtest.Batch(s, "k", numbered("short", strings.Repeat("long ", 200), "short")...)
		for _, p := range []batch.Params{
			{Seconds: 100, Rows: 9, Bytes: 9999, Cost: batch.Cost{SecondsPerToken: 1, Queries: 1}},
			{Seconds: 100, Rows: 2, Bytes: 9999},
			{Seconds: 100, Rows: 9, Bytes: 1000},
		} {
			beamtest.Says(s, describe, beam.Must(batch.ByCost(s, rows, p)), want...)
		}
	})
}

func TestKeysAreNeverMixed(t *testing.T) {
	beamtest.Pass(t, func(s beam.Scope) {
		rows := beam.Reshuffle(s, beam.Flatten(s, beamtest.Batch(s, "a", numbered("one")...), beamtest.Batch(s, "b", numbered("two")...)))
		batches := beam.Must(batch.ByCost(s, rows, batch.Defaults()))
		beamtest.Says(s, describe, batches, "a-000000000000-000000000000 has 1", "b-000000000000-000000000000 has 1")
	})
}

func TestAWrongInputIsRefused(t *testing.T) {
	beamtest.Refuses(t, func(s beam.Scope, in beam.PCollection) (beam.PCollection, error) {
		return batch.ByCost(s, in, batch.Defaults())
	})
}
