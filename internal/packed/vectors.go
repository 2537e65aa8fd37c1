package packed

import (
	"encoding/base64"
	"encoding/binary"
	"io"
)

// A Vector travels as its bytes, in JSON and in gob. Spelling out and parsing millions of numbers would take seconds.
type Vector[T float32 | float64] []T

// MarshalBinary is little-endian.
func (v Vector[T]) MarshalBinary() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, []T(v))
}

// UnmarshalBinary gives nil for no numbers.
func (v *Vector[T]) UnmarshalBinary(data []byte) error {
	if *v = nil; len(data) == 0 {
		return nil
	}
	size := binary.Size(T(0))
	*v = make([]T, (len(data)+size-1)/size)
	_, err := binary.Decode(data, binary.LittleEndian, []T(*v))
	return err
}

// MarshalText is base64.
func (v Vector[T]) MarshalText() ([]byte, error) { return toText(v.MarshalBinary()) }

// UnmarshalText undoes MarshalText.
func (v *Vector[T]) UnmarshalText(text []byte) error { return fromText(text, v.UnmarshalBinary) }

// Vectors travel as a Vector does, each after its length.
type Vectors [][]float32

// MarshalBinary is little-endian.
func (all Vectors) MarshalBinary() (data []byte, err error) {
	for _, v := range all {
		if data, err = binary.Append(binary.AppendUvarint(data, uint64(4*len(v))), binary.LittleEndian, v); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// UnmarshalBinary undoes MarshalBinary.
func (all *Vectors) UnmarshalBinary(data []byte) error {
	for *all = nil; len(data) > 0; {
		size, read := binary.Uvarint(data)
		if read <= 0 || size > uint64(len(data)-read) {
			return io.ErrUnexpectedEOF
		}
		var v Vector[float32]
		if err := v.UnmarshalBinary(data[read:][:size]); err != nil {
			return err
		}
		*all, data = append(*all, v), data[read:][size:]
	}
	return nil
}

// MarshalText is base64.
func (all Vectors) MarshalText() ([]byte, error) { return toText(all.MarshalBinary()) }

// UnmarshalText undoes MarshalText.
func (all *Vectors) UnmarshalText(text []byte) error { return fromText(text, all.UnmarshalBinary) }

func toText(data []byte, err error) ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, data), err
}

func fromText(text []byte, use func([]byte) error) error {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	return use(data)
}
