// Package coder sends Beam's elements as package packed encodes them. A runner decodes the Go SDK's own row
// format itself, and Flink misreads drivel's types in it.
package coder

import (
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/packed"
)

// Register lets a worker in another process decode elements of these values' types.
func Register(values ...any) {
	for _, v := range values {
		beam.RegisterCoder(reflect.TypeOf(v), encode, decode)
	}
}

func encode(element beam.T) ([]byte, error) { return packed.Encode(element) }

func decode(t reflect.Type, data []byte) (beam.T, error) {
	element := reflect.New(t)
	err := packed.Decode(data, element.Interface())
	return element.Elem().Interface(), err
}

// Collect reads all that a DoFn's iterator has. Each is decoded into a new value, or it would keep the last one's maps.
func Collect[T any](next func(*T) bool) (all []T) {
	for {
		var one T
		if !next(&one) {
			return all
		}
		all = append(all, one)
	}
}

// CollectKeyed is Collect for pairs. Of those with one key, it keeps any.
func CollectKeyed[T any](next func(*string, *T) bool) map[string]T {
	all := map[string]T{}
	for {
		var key string
		var one T
		if !next(&key, &one) {
			return all
		}
		all[key] = one
	}
}
