// Package coder sends Beam's elements as JSON. A runner decodes the Go SDK's own row
// format itself, and Flink misreads drivel's types in it.
package coder

import (
	"encoding/json"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

// Register lets a worker in another process decode elements of these values' types.
func Register(values ...any) {
	for _, v := range values {
		beam.RegisterCoder(reflect.TypeOf(v), encode, decode)
	}
}

func encode(element beam.T) ([]byte, error) { return json.Marshal(element) }

func decode(t reflect.Type, data []byte) (beam.T, error) {
	element := reflect.New(t)
	err := json.Unmarshal(data, element.Interface())
	return element.Elem().Interface(), err
}
