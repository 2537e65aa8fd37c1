package metrics

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
)

// A Bin has the rows whose scores lie from Low to High.
type Bin struct {
	Low, High float64
	Weights   [sideCount]float64
}

// bins go by their keys. A run may have 260,000, so they travel as bytes.
type bins map[uint64]*Bin

func (b *Bin) numbers() [2 + sideCount]*float64 {
	return [...]*float64{&b.Low, &b.High, &b.Weights[Yes], &b.Weights[No], &b.Weights[Unknown], &b.Weights[Outside]}
}

// MarshalText gives each bin's key, a byte that marks which of its numbers are not 0, and those.
func (all bins) MarshalText() ([]byte, error) {
	var data []byte
	for key, b := range all {
		data = append(binary.LittleEndian.AppendUint64(data, key), 0)
		marks := len(data) - 1
		for i, number := range b.numbers() {
			if *number != 0 {
				data[marks] |= 1 << i
				data = binary.LittleEndian.AppendUint64(data, math.Float64bits(*number))
			}
		}
	}
	return base64.StdEncoding.AppendEncode(nil, data), nil
}

var errCutShort = errors.New("a curve is cut short")

// UnmarshalText undoes MarshalText.
func (all *bins) UnmarshalText(text []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	*all = bins{}
	for err == nil && len(data) > 0 {
		if len(data) < 9 {
			return errCutShort
		}
		b, marks := new(Bin), data[8]
		(*all)[binary.LittleEndian.Uint64(data)] = b
		data = data[9:]
		for i, number := range b.numbers() {
			if marks&(1<<i) == 0 {
				continue
			}
			if len(data) < 8 {
				return errCutShort
			}
			*number = math.Float64frombits(binary.LittleEndian.Uint64(data))
			data = data[8:]
		}
	}
	return err
}
