// Package sink has the Beam transforms that write drivel's tables and their summary.
package sink

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Params configure Write and Parts. Only Output is needed.
type Params struct {
	// Output is a folder, local or in a bucket, that the workers can see.
	Output string
	// Format is Parquet by default.
	Format table.Format
	// RunID and Tags go into every row.
	RunID string
	Tags  map[string]string
	// Parts is the most files that Write makes of a table (1). A worker holds one file's rows in memory.
	Parts int
	// Labels are the model's, in the order of its probabilities. Without them, predictions give no metric that needs scores, such as auroc.
	// Scored is the label that a lone score speaks for.
	Labels []string
	Scored string
	// Labelled, if not 0, is the number of rows with a gold label in all the files, and BytesEach the mean size of a text. They make each Receipt smaller.
	Labelled, BytesEach int64
	// Guard, if set, names a file in Output. A part is written only if that is still there, so removing it stops a job that cannot be cancelled.
	Guard string
}

// validate reports every bad field.
func (p Params) validate() error {
	var c fault.Checks
	c.Require(p.Output != "", "sink: Output is empty")
	c.Require(p.Format == "" || p.Format == table.Parquet || p.Format == table.Arrow, "sink: Format is %q; it must be parquet or arrow", p.Format)
	c.Require(p.Parts >= 0, "sink: Parts is %d; it must not be negative", p.Parts)
	return c.Err()
}

// settled has the defaults, and a location that means the same on a worker.
func (p Params) settled() (Params, error) {
	if err := p.validate(); err != nil {
		return p, err
	}
	folder, err := store.At(p.Output)
	if err != nil {
		return p, err
	}
	p.Output = folder.Location()
	p.Format = cmp.Or(p.Format, table.Parquet)
	p.Parts = max(1, p.Parts)
	return p, nil
}

// A Receipt is for one file of a table.
type Receipt struct {
	Rows int64
	// Tally is what its rows give to the summary and to findings. Its form is not promised.
	Tally []byte
}

// Parts streams batches into files, in bounded memory. A batch's key is its file within Output, and one
// DoFn call must emit all of a file's batches. A file appears whole or not at all, and is never replaced.
//
//	KV<string, []T> → KV<string, Receipt>, where T is a table's row in package schemas
func Parts(s beam.Scope, batches beam.PCollection, p Params) (beam.PCollection, error) {
	p, badParams := p.settled()
	of, _, badInput := tableOf(batches)
	if err := errors.Join(badParams, badInput); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s.Scope("parts"), &partsFn{Params: p, Table: of.Name}, batches), nil
}

func tableOf(batches beam.PCollection) (*catalog.Table, *catalog.Kind, error) {
	if value := element.ValueType(batches); value != nil && value.Kind() == reflect.Slice {
		if of, kind := catalog.TableOf(value.Elem()); of != nil {
			return of, kind, nil
		}
	}
	return nil, nil, fault.Invalid("sink: the input must be keyed batches of a table's rows, such as KV<string, []schemas.Prediction>")
}

func init() {
	coder.Register(Receipt{})
	beam.RegisterDoFn(&partsFn{})
}

type partsFn struct {
	Params
	Table string
	open  *file
}

// StartBundle drops what a failed bundle left open.
func (f *partsFn) StartBundle(func(string, Receipt)) { f.Teardown() }

func (f *partsFn) ProcessElement(ctx context.Context, name string, batch beam.V, emit func(string, Receipt)) error {
	if f.open != nil && f.open.name != name {
		if err := f.FinishBundle(emit); err != nil {
			return err
		}
	}
	if f.open == nil {
		of, _ := catalog.TableNamed(f.Table)
		f.open = f.create(ctx, of, name)
	}
	return fault.Mark(f.open.write(batch))
}

func (f *partsFn) FinishBundle(emit func(string, Receipt)) error {
	if f.open == nil {
		return nil
	}
	defer f.Teardown()
	receipt, err := f.open.close()
	if err == nil {
		emit(f.open.name, receipt)
	}
	return fault.Mark(err)
}

func (f *partsFn) Teardown() {
	if f.open != nil {
		f.open.abandon()
		f.open = nil
	}
}
