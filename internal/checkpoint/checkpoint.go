// Package checkpoint reads a model's tensors as Hugging Face saves them.
package checkpoint

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/edsrzf/mmap-go"
	"github.com/nlpodyssey/safetensors"

	"github.com/drivel-go/drivel/internal/fault"
)

// A Tensor is read only when asked for, so its shape can be checked first.
type Tensor struct {
	File  string
	Shape []int
	Read  func() ([]float32, error)
}

// A Checkpoint is a model's tensors by name. They can be read until Close.
type Checkpoint struct {
	Tensors map[string]Tensor
	maps    []mmap.MMap
}

// Open finds the weights. locate gives the local path of one of the model's
// files, or fs.ErrNotExist.
func Open(locate func(name string) (string, error)) (*Checkpoint, error) {
	path, err := locate("model.safetensors")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Invalid("it has no model.safetensors; save it with save_pretrained")
	} else if err != nil {
		return nil, err
	}
	c := &Checkpoint{Tensors: map[string]Tensor{}}
	if err := c.addSafetensors(path); err != nil {
		return nil, errors.Join(fault.Invalid("%s is cut short or damaged (%w); fetch or save it again", filepath.Base(path), err), c.Close())
	}
	return c, nil
}

// Close releases the files.
func (c *Checkpoint) Close() (err error) {
	for _, m := range c.maps {
		err = errors.Join(err, m.Unmap())
	}
	return err
}

func (c *Checkpoint) addSafetensors(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	data, err := mmap.Map(f, mmap.RDONLY, 0)
	if err != nil {
		return err
	}
	c.maps = append(c.maps, data)
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return err
	}
	for _, t := range file.Tensors() {
		var shape []int
		for _, n := range t.TensorView.Shape() {
			shape = append(shape, int(n))
		}
		c.Tensors[t.Name] = Tensor{filepath.Base(path), shape, func() ([]float32, error) { return floats(t.TensorView) }}
	}
	return nil
}

func floats(t safetensors.TensorView) ([]float32, error) {
	if t.DType() != safetensors.F32 {
		return nil, fmt.Errorf("its type is %v, not F32", t.DType())
	}
	data := t.Data()
	out := make([]float32, len(data)/4)
	for i := range out {
		out[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	return out, nil
}
