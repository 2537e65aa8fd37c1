// Package element registers the transforms' element types, and checks what a
// PCollection holds so that a transform can return an error where Beam would panic.
package element

import (
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/typex"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/schemas"
)

// Require is an error unless in is a KV<string, []T>.
func Require[T any](transform string, in beam.PCollection) error {
	return RequireKeyed[[]T](transform, in)
}

// RequireKeyed is an error unless in is a KV<string, V>.
func RequireKeyed[V any](transform string, in beam.PCollection) error {
	want := reflect.TypeFor[V]()
	if !in.IsValid() {
		return fault.Invalid("%s: the input is not a valid PCollection", transform)
	}
	if ValueType(in) != want {
		return fault.Invalid("%s: the input is %v; it must be KV<string,%v>", transform, in.Type(), want)
	}
	return nil
}

// ValueType is V for a KV<string, V>, and nil for anything else.
func ValueType(in beam.PCollection) reflect.Type {
	if !in.IsValid() || !typex.IsKV(in.Type()) || in.Type().Components()[0].Type() != reflect.TypeFor[string]() {
		return nil
	}
	return in.Type().Components()[1].Type()
}

// SharedRowIndex is the error for two different rows with one RowIndex.
func SharedRowIndex(transform string, index int64) error {
	return fault.Invalid("%s: two different rows have the RowIndex %d; give each row its own, as Dataset.All does", transform, index)
}

func init() {
	coder.Register(schemas.Row{}, schemas.Occurrence{}, schemas.Arm{}, schemas.Probe{})
	rows := map[reflect.Type]bool{}
	for _, kind := range catalog.All() {
		for _, table := range kind.Tables {
			rows[table.Row] = true
		}
	}
	for row := range rows {
		coder.Register(reflect.Zero(row).Interface())
	}
}
