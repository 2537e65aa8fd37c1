package coder

import (
	"bytes"
	"encoding/gob"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

// RegisterLarge is Register for elements of many megabytes, which JSON would be slow on. Their pointers to zero values arrive as nil.
func RegisterLarge(values ...any) {
	for _, v := range values {
		beam.RegisterCoder(reflect.TypeOf(v), encodeLarge, decodeLarge)
	}
}

func encodeLarge(element beam.T) ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(element)
	return b.Bytes(), err
}

func decodeLarge(t reflect.Type, data []byte) (beam.T, error) {
	element := reflect.New(t)
	err := gob.NewDecoder(bytes.NewReader(data)).Decode(element.Interface())
	return element.Elem().Interface(), err
}
