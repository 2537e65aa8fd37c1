package checkpoint

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"path"
	"slices"

	"github.com/nlpodyssey/gopickle/types"

	"github.com/drivel-go/drivel/internal/fault"
)

// parseTorch reads what torch.save wrote: a zip file, or before PyTorch 1.6 a row of pickles.
func parseTorch(data []byte) (map[string]Tensor, error) {
	read, storages := readLegacy, storages{}
	if bytes.HasPrefix(data, []byte("PK")) {
		read = readZip
	}
	state, err := read(data, storages)
	if err != nil {
		return nil, err
	}
	views := map[string]*view{}
	for key, value := range entries(state) {
		if v, ok := value.(*view); ok {
			views[fmt.Sprint(key)] = v
		}
	}
	if len(views) == 0 {
		return nil, fault.Invalid("it is not a state_dict; save the model with save_pretrained")
	}
	tensors := map[string]Tensor{}
	for _, name := range slices.Sorted(maps.Keys(views)) {
		if !views[name].fits() {
			return nil, fmt.Errorf("it lacks some of the tensor %s", name)
		}
		tensors[name] = Tensor{Shape: views[name].shape, Read: views[name].read}
	}
	return tensors, nil
}

func readZip(data []byte, all storages) (any, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, f := range archive.File {
		start, err := f.DataOffset()
		if err != nil || f.Method != zip.Store || start > int64(len(data)) || f.CompressedSize64 > uint64(int64(len(data))-start) {
			return nil, fmt.Errorf("its member %s is compressed or incomplete", f.Name)
		}
		files[path.Base(f.Name)] = data[start:][:f.CompressedSize64]
		if f.CRC32 != 0 && f.CRC32 != crc32.ChecksumIEEE(files[path.Base(f.Name)]) {
			return nil, fmt.Errorf("its member %s fails its checksum", f.Name)
		}
	}
	if string(files["byteorder"]) == "big" {
		return nil, fault.Invalid("it is big-endian; save it as safetensors")
	}
	state, _, err := unpickle(files["data.pkl"], all)
	for key, s := range all {
		s.data = files[key]
	}
	return state, err
}

func readLegacy(data []byte, all storages) (_ any, err error) {
	// A magic number, a version, the system, the tensors, and the order of their storages.
	var parts [5]any
	for i := range parts {
		if parts[i], data, err = unpickle(data, all); err != nil {
			return nil, err
		}
	}
	keys, ok := parts[4].(*types.List)
	if !ok {
		return nil, errors.New("it does not list its storages")
	}
	for _, key := range *keys {
		name, _ := key.(string)
		s := all[name]
		if s == nil || len(data) < 8 || binary.LittleEndian.Uint64(data) > uint64((len(data)-8)/sizes[s.kind]) {
			break // the first tensor that needs it gets the blame
		}
		end := 8 + int(binary.LittleEndian.Uint64(data))*sizes[s.kind]
		s.data, data = data[8:end], data[end:]
	}
	return parts[3], nil
}

type storage struct {
	kind string
	data []byte
}

type storages map[string]*storage

// A view is a tensor as some of a storage's values.
type view struct {
	*storage
	offset         int
	shape, strides []int
}

// fits reports whether the storage has every value, and no fewer than the view.
func (v *view) fits() bool {
	have := len(v.data) / sizes[v.kind]
	if slices.Contains(v.shape, 0) {
		return true
	}
	last, count := v.offset, 1
	for i, n := range v.shape {
		if n > have/count || n > 1 && v.strides[i] > have/(n-1) {
			return false
		}
		last, count = last+(n-1)*v.strides[i], count*n
	}
	return v.offset < have && last < have
}

func (v *view) read() ([]float32, error) {
	if slices.Contains(v.shape, 0) {
		return nil, nil
	}
	last, count, dense := 0, 1, true
	for i, n := range slices.Backward(v.shape) {
		last, count, dense = last+(n-1)*v.strides[i], count*n, dense && (n == 1 || v.strides[i] == count)
	}
	values, err := floats(v.kind, v.data[v.offset*sizes[v.kind]:(v.offset+last+1)*sizes[v.kind]])
	if dense || err != nil {
		return values, err
	}
	// Layers converted from TensorFlow are stored transposed.
	out := make([]float32, count)
	for i := range out {
		at, rest := 0, i
		for axis, n := range slices.Backward(v.shape) {
			at, rest = at+rest%n*v.strides[axis], rest/n
		}
		out[i] = values[at]
	}
	return out, nil
}
