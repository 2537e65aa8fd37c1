// Package batch registers the transforms' element types, and checks what a
// PCollection holds so that a transform can return an error where Beam would panic.
package batch

import (
	"encoding/json"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/typex"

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

// A worker in another process can decode only the element types that are registered.
// They travel as JSON. A runner decodes the Go SDK's own row format itself, and
// Flink misreads these types in it.
func init() {
	for _, row := range []any{
		schemas.Row{}, schemas.Prediction{}, schemas.Rubbish{}, schemas.Occurrence{}, schemas.Arm{}, schemas.Probe{}, schemas.Word{}, schemas.Step{}, schemas.Transfer{},
	} {
		beam.RegisterCoder(reflect.TypeOf(row), encode, decode)
	}
}

func encode(row beam.T) ([]byte, error) { return json.Marshal(row) }

func decode(t reflect.Type, data []byte) (beam.T, error) {
	row := reflect.New(t)
	err := json.Unmarshal(data, row.Interface())
	return row.Elem().Interface(), err
}
