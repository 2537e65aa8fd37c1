package checkpoint

import (
	"encoding/binary"
	"encoding/json"
	"fmt"

	"github.com/nlpodyssey/safetensors"
)

func parseSafetensors(data []byte) (map[string]Tensor, error) {
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return nil, blame(data, err)
	}
	tensors := map[string]Tensor{}
	for _, t := range file.Tensors() {
		var shape []int
		for _, n := range t.TensorView.Shape() {
			shape = append(shape, int(n))
		}
		tensors[t.Name] = Tensor{Shape: shape, Read: func() ([]float32, error) { return floats(t.TensorView.DType().String(), t.TensorView.Data()) }}
	}
	return tensors, nil
}

// blame names the tensor in which a file ends, if its header is whole.
func blame(data []byte, cause error) error {
	if len(data) < 8 || binary.LittleEndian.Uint64(data) > uint64(len(data)-8) {
		return cause
	}
	end := 8 + int(binary.LittleEndian.Uint64(data))
	var header map[string]struct {
		Span [2]int `json:"data_offsets"`
	}
	_ = json.Unmarshal(data[8:end], &header) // then cause is all that is known
	for name, t := range header {
		if have := len(data) - end; t.Span[0] <= have && have < t.Span[1] {
			return fmt.Errorf("it ends within the tensor %s", name)
		}
	}
	return cause
}
