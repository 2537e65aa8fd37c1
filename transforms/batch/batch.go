// Package batch is the Beam transform that gathers rows into batches of about equal cost, which the other transforms take.
package batch

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/intake"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Params configure ByCost. Start from Defaults.
type Params struct {
	Cost Cost
	// A batch ends at the first of these: 20 seconds on one core, 2,048 rows or 4 MiB.
	// Larger ones share out less evenly among workers, and a retry repeats more.
	Seconds     float64
	Rows, Bytes int64
}

// Defaults price a row at one query of a model the size of DistilBERT.
func Defaults() Params {
	return Params{Cost: Cost{SecondsPerToken: models.ProfileOf(nil).SecondsPerToken, Queries: 1}, Seconds: 20, Rows: 2048, Bytes: 4 << 20}
}

// validate reports every bad field.
func (p Params) validate() error {
	var c fault.Checks
	c.Require(p.Seconds > 0, "batch: Seconds is %v; it must be above 0", p.Seconds)
	c.Require(p.Rows >= 1, "batch: Rows is %d; it must be at least 1", p.Rows)
	c.Require(p.Bytes >= 1, "batch: Bytes is %d; it must be at least 1", p.Bytes)
	return c.Err()
}

// ByCost gathers the rows that reach a worker one after another under one key, with no shuffle. A batch's
// key is that key and the RowIndex of its first and last rows, so batches of ordered rows sort in order.
//
//	schemas.Row → KV<string, []schemas.Row>
//	KV<string, []schemas.Row> → KV<string, []schemas.Row>
func ByCost(s beam.Scope, rows beam.PCollection, p Params) (beam.PCollection, error) {
	s = s.Scope("batch")
	if rows.IsValid() && rows.Type().Type() == reflect.TypeFor[schemas.Row]() {
		rows = beam.ParDo(s, alone, rows)
	}
	if err := errors.Join(p.validate(), element.Require[schemas.Row]("batch", rows)); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s, &batchFn{Params: p}, rows), nil
}

func init() {
	beam.RegisterFunction(alone)
	beam.RegisterDoFn(&batchFn{})
}

func alone(row schemas.Row) (string, []schemas.Row) { return "rows", []schemas.Row{row} }

type batchFn struct {
	Params
	open openBatch
}

type openBatch struct {
	key     string
	rows    []schemas.Row
	seconds float64
	bytes   int64
}

func (f *batchFn) StartBundle(func(string, []schemas.Row)) { f.open = openBatch{} }

func (f *batchFn) ProcessElement(key string, rows []schemas.Row, emit func(string, []schemas.Row)) {
	if key != f.open.key {
		f.close(emit)
		f.open.key = key
	}
	for _, row := range rows {
		_, seconds := f.Cost.Of(row)
		f.open.rows = append(f.open.rows, row)
		f.open.seconds += seconds
		f.open.bytes += intake.SizeOf(row)
		if f.open.seconds >= f.Seconds || int64(len(f.open.rows)) >= f.Rows || f.open.bytes >= f.Bytes {
			f.close(emit)
		}
	}
}

func (f *batchFn) FinishBundle(emit func(string, []schemas.Row)) { f.close(emit) }

func (f *batchFn) close(emit func(string, []schemas.Row)) {
	key, rows := f.open.key, f.open.rows
	if len(rows) > 0 {
		emit(fmt.Sprintf("%s-%012d-%012d", key, rows[0].RowIndex, rows[len(rows)-1].RowIndex), rows)
	}
	f.open = openBatch{key: key, rows: make([]schemas.Row, 0, len(rows))}
}
