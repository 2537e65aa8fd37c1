// Package source has the Beam transforms that read a dataset.
package source

import (
	"context"
	"errors"
	"iter"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/intake"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Params configure Splits.
type Params struct {
	// Dataset comes from Open.
	Dataset *dataset.Dataset
	// Digest asks for each Report's Digest.
	Digest bool
}

// A Split is a piece of a dataset, and the RowIndex to give its first row.
type Split struct {
	dataset.Split
	FirstRow int64
}

// A Report is what reading a split found.
type Report struct {
	Rows int64
	// Labels gives the model's name for each value of the label column, or nothing for one that means unlabelled.
	Labels   map[string]string
	Warnings []string
	// Digest is the same for the same rows. Its form is not promised.
	Digest []byte
}

// Splits reads each split once. Its rows come in order, about a thousand at a time, under the split's key, and so does its report.
//
//	KV<string, Split> → KV<string, []schemas.Row>, KV<string, Report>
func Splits(s beam.Scope, splits beam.PCollection, p Params) (rows, reports beam.PCollection, _ error) {
	var c fault.Checks
	c.Require(p.Dataset != nil, "source: Dataset is nil")
	if err := errors.Join(c.Err(), element.RequireKeyed[Split]("source", splits)); err != nil {
		return rows, reports, err
	}
	rows, reports = beam.ParDo2(s.Scope("source"), &splitsFn{Params: p}, splits)
	return rows, reports, nil
}

func init() {
	coder.Register(Split{}, Report{})
	beam.RegisterDoFn(&splitsFn{})
}

type splitsFn struct{ Params }

func (f *splitsFn) ProcessElement(ctx context.Context, key string, split Split, emit func(string, []schemas.Row), tell func(string, Report)) error {
	report, err := f.read(ctx, split, func(rows []schemas.Row) { emit(key, rows) })
	if err == nil {
		tell(key, report)
	}
	return fault.Mark(err)
}

func (p Params) read(ctx context.Context, split Split, emit func([]schemas.Row)) (Report, error) {
	open := func(ctx context.Context) iter.Seq2[schemas.Row, error] {
		return p.Dataset.RowsFrom(ctx, split.Split, 0)
	}
	report, err := intake.Read(ctx, open, p.Digest, func(rows []schemas.Row) {
		for i := range rows {
			rows[i].RowIndex += split.FirstRow
		}
		emit(rows)
	})
	return Report(report), err
}
