// Package beamtest has what the tests of the transforms share.
package beamtest

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/passert"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/runners"
)

// Main is a package's TestMain.
func Main(m *testing.M) {
	runners.Init()
	os.Exit(m.Run())
}

// Run builds a pipeline and runs it on Prism.
func Run(t *testing.T, build func(beam.Scope)) error {
	p, s := beam.NewPipelineWithRoot()
	build(s)
	return runners.Run(t.Context(), "test", p, runners.Options{})
}

// Pass is Run for a pipeline that must end well.
func Pass(t *testing.T, build func(beam.Scope)) {
	t.Helper()
	fixture.Must(t, Run(t, build))
}

// Batch is a KV<string, []T> of one element.
func Batch[T any](s beam.Scope, key string, items ...T) beam.PCollection {
	data, err := json.Marshal(items)
	if err != nil {
		panic(err)
	}
	batch := reflect.TypeFor[[]T]()
	create := &batchFn{Key: key, Items: data, Batch: beam.EncodedType{T: batch}}
	return beam.ParDo(s, create, beam.Impulse(s), beam.TypeDefinition{Var: beam.VType, T: batch})
}

// Says asserts that describe, a registered DoFn, makes exactly these strings of a PCollection.
func Says(s beam.Scope, describe any, in beam.PCollection, want ...string) {
	passert.EqualsList(s, beam.ParDo(s, describe, in), want)
}

// Refuses checks that a transform gives an error, and no panic, for an input of the wrong type.
func Refuses(t *testing.T, apply func(beam.Scope, beam.PCollection) (beam.PCollection, error)) {
	t.Helper()
	_, s := beam.NewPipelineWithRoot()
	_, err := apply(s, beam.Create(s, "a string"))
	fixture.Invalid(t, err, "KV<string")
}

func init() { beam.RegisterDoFn(&batchFn{}) }

type batchFn struct {
	Key   string
	Items json.RawMessage
	Batch beam.EncodedType
}

func (f *batchFn) ProcessElement([]byte) (string, beam.V, error) {
	batch := reflect.New(f.Batch.T)
	err := json.Unmarshal(f.Items, batch.Interface())
	return f.Key, batch.Elem().Interface(), err
}
