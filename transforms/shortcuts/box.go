package shortcuts

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
)

// A box carries a value between the steps, and into a checkpoint, without making its form public.
type box[T any] struct{ value T }

// MarshalJSON gives a form that only the same release reads.
func (b box[T]) MarshalJSON() ([]byte, error) { return json.Marshal(b.value) }

// UnmarshalJSON undoes MarshalJSON.
func (b *box[T]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &b.value) }

// GobEncode gives a form that only the same release reads.
func (b box[T]) GobEncode() ([]byte, error) {
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(b.value)
	return encoded.Bytes(), err
}

// GobDecode undoes GobEncode.
func (b *box[T]) GobDecode(data []byte) error {
	return gob.NewDecoder(bytes.NewReader(data)).Decode(&b.value)
}

func boxed[T any](value T) box[T] { return box[T]{value} }
