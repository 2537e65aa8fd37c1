package checkpoint

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/x448/float16"
)

// floats widens or narrows little-endian values of a safetensors type.
func floats(kind string, data []byte) ([]float32, error) {
	le := binary.LittleEndian
	out := make([]float32, len(data)/max(1, sizes[kind]))
	switch kind {
	case "F32":
		for i := range out {
			out[i] = math.Float32frombits(le.Uint32(data[4*i:]))
		}
	case "F16":
		for i := range out {
			out[i] = float16.Frombits(le.Uint16(data[2*i:])).Float32()
		}
	case "BF16":
		for i := range out {
			out[i] = math.Float32frombits(uint32(le.Uint16(data[2*i:])) << 16)
		}
	case "F64":
		for i := range out {
			out[i] = float32(math.Float64frombits(le.Uint64(data[8*i:])))
		}
	default:
		return nil, fmt.Errorf("its type is %s; give weights that are not quantised", kind)
	}
	return out, nil
}

var sizes = map[string]int{"F64": 8, "F32": 4, "F16": 2, "BF16": 2, "I64": 8, "I32": 4, "I16": 2, "I8": 1, "U8": 1, "BOOL": 1}
