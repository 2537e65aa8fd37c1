// Package checkpoint reads a model's tensors as Hugging Face saves them.
package checkpoint

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/edsrzf/mmap-go"

	"github.com/drivel-go/drivel/internal/fault"
)

// A Tensor is read only when asked for, so its shape can be checked first. Its
// file is known to hold as many values as the shape implies.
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

// A parser finds the tensors in a file's bytes.
type parser func(data []byte) (map[string]Tensor, error)

// Open finds the weights, whole or in shards. locate gives the local path of
// one of the model's files, or fs.ErrNotExist.
func Open(locate func(name string) (string, error)) (*Checkpoint, error) {
	return open(locate, "model.safetensors", "pytorch_model.bin")
}

// OpenAdapter is Open for an adapter's own tensors.
func OpenAdapter(locate func(name string) (string, error)) (*Checkpoint, error) {
	return open(locate, "adapter_model.safetensors", "adapter_model.bin")
}

func open(locate func(name string) (string, error), safetensors, torch string) (*Checkpoint, error) {
	for _, format := range []struct {
		name  string
		parse parser
	}{{safetensors, parseSafetensors}, {torch, parseTorch}} {
		files, err := shards(locate, format.name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		c := &Checkpoint{Tensors: map[string]Tensor{}}
		for i := 0; err == nil && i < len(files); i++ {
			err = c.add(locate, files[i], format.parse)
		}
		if err != nil {
			return nil, errors.Join(err, c.Close())
		}
		return c, nil
	}
	return nil, fault.Invalid("it has no %s or %s; save it with save_pretrained", safetensors, torch)
}

func shards(locate func(string) (string, error), name string) ([]string, error) {
	if _, err := locate(name); !errors.Is(err, fs.ErrNotExist) {
		return []string{name}, err
	}
	name += ".index.json"
	path, err := locate(name)
	if err != nil {
		return nil, err
	}
	var index struct {
		Files map[string]string `json:"weight_map"`
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &index)
	}
	if err != nil {
		return nil, fault.Invalid("%s: %w", name, err)
	}
	files := slices.Compact(slices.Sorted(maps.Values(index.Files)))
	if i := slices.IndexFunc(files, func(f string) bool { return !filepath.IsLocal(f) }); i >= 0 {
		return nil, fault.Invalid("%s names %q, which lies outside the model's folder", name, files[i])
	}
	return files, nil
}

func (c *Checkpoint) add(locate func(string) (string, error), name string, parse parser) error {
	path, err := locate(name)
	if errors.Is(err, fs.ErrNotExist) {
		return fault.Invalid("its shard %s is missing", name)
	} else if err != nil {
		return err
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	var tensors map[string]Tensor
	data, err := mmap.Map(f, mmap.RDONLY, 0)
	if err == nil {
		c.maps = append(c.maps, data)
		tensors, err = parse(data)
	}
	switch {
	case string(data[:min(len(data), len(lfsPointer))]) == lfsPointer:
		return fault.Invalid("%s is a Git LFS pointer; run git lfs pull", name)
	case errors.Is(err, fault.ErrInvalid):
		return fault.Invalid("%s: %w", name, err)
	case err != nil:
		return fault.Invalid("%s is cut short or damaged (%w); fetch or save it again", name, err)
	}
	for key, t := range tensors {
		t.File = name
		c.Tensors[key] = t
	}
	return nil
}

const lfsPointer = "version https://git-lfs"

// Close releases the files.
func (c *Checkpoint) Close() (err error) {
	for _, m := range c.maps {
		err = errors.Join(err, m.Unmap())
	}
	return err
}
