// Package batch registers the transforms' element types, and checks what a
// PCollection holds so that a transform can return an error where Beam would panic.
package batch

import (
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/typex"

	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/schemas"
)

// Require is an error unless in is a KV<string, []T>.
func Require[T any](transform string, in beam.PCollection) error {
	want := typex.NewKV(typex.New(reflect.TypeFor[string]()), typex.New(reflect.TypeFor[[]T]()))
	if !in.IsValid() {
		return fault.Invalid("%s: the input is not a valid PCollection", transform)
	}
	if !typex.IsEqual(in.Type(), want) {
		return fault.Invalid("%s: the input is %v; it must be %v", transform, in.Type(), want)
	}
	return nil
}

// SharedRowIndex is the error for two different rows with one RowIndex.
func SharedRowIndex(transform string, index int64) error {
	return fault.Invalid("%s: two different rows have the RowIndex %d; give each row its own, as Dataset.All does", transform, index)
}

func init() {
	coder.Register(
		schemas.Row{}, schemas.Prediction{}, schemas.Rubbish{}, schemas.Occurrence{}, schemas.Arm{}, schemas.Probe{}, schemas.Word{}, schemas.Step{}, schemas.Transfer{},
	)
}
