package checkpoint

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"

	"github.com/drivel-go/drivel/internal/fault"
)

// unpickle reads the pickle at the start of data. It runs no code: of all that
// a pickle can name, it knows only how tensors are described.
func unpickle(data []byte, all storages) (value any, rest []byte, err error) {
	n, err := pickleLength(data)
	if err != nil {
		return nil, nil, err
	}
	defer func() { // the library and the constructors below assert types
		if recover() != nil {
			err = errors.New("it describes its tensors in an unknown way")
		}
	}()
	u := pickle.NewUnpickler(bytes.NewReader(data[:n]))
	u.FindClass = findClass
	u.PersistentLoad = func(id any) (any, error) {
		t := *id.(*types.Tuple) // "storage", its type, its key, its device and its length
		key := t[2].(string)
		if all[key] == nil {
			all[key] = &storage{kind: string(t[1].(storageType))}
		}
		return all[key], nil
	}
	value, err = u.Load()
	return value, data[n:], err
}

// pickleLength walks the opcodes, since the library takes memory for whatever length one declares.
func pickleLength(data []byte) (int, error) {
	// Opcodes by the size of their argument, or of the length before it.
	fixed := []string{0: "()N]}RQabestu\x85\x86\x87\x88\x89\x81\x93\x94", 1: "Khq\x80", 2: "M", 4: "Jjr", 8: "G"}
	counted := []string{1: "UC\x8a\x8c", 4: "XTB"}
	size := func(table []string, op byte) int {
		return slices.IndexFunc(table, func(ops string) bool { return strings.IndexByte(ops, op) >= 0 })
	}
	for at := 0; at < len(data); {
		op := data[at]
		at++
		var length [8]byte
		switch n := size(counted, op); {
		case op == '.':
			return at, nil
		case op == 'c': // a module and a name, each on a line
			for range 2 {
				at += bytes.IndexByte(data[at:], '\n') + 1
			}
		case op == 0x95: // a frame, whose content follows
			if copy(length[:], data[at:]); binary.LittleEndian.Uint64(length[:]) > uint64(len(data)-at) {
				return 0, io.ErrUnexpectedEOF
			}
			at += 8
		case n >= 0:
			copy(length[:n], data[at:])
			at += n + int(binary.LittleEndian.Uint64(length[:]))
		case size(fixed, op) >= 0:
			at += size(fixed, op)
		default:
			return 0, fmt.Errorf("it is not a pickle of tensors: byte %d is %#x", at-1, op)
		}
	}
	return 0, io.ErrUnexpectedEOF
}

type storageType string

var storageTypes = map[string]storageType{
	"Double": "F64", "Float": "F32", "Half": "F16", "BFloat16": "BF16",
	"Long": "I64", "Int": "I32", "Short": "I16", "Char": "I8", "Byte": "U8", "Bool": "BOOL",
}

type constructor func(args []any) any

func (c constructor) Call(args ...any) (any, error) { return c(args), nil }

func findClass(module, name string) (any, error) {
	if kind, ok := storageTypes[strings.TrimSuffix(name, "Storage")]; ok && module == "torch" {
		return kind, nil
	}
	switch module + "." + name {
	case "torch._utils._rebuild_tensor", "torch._utils._rebuild_tensor_v2":
		return constructor(func(args []any) any {
			shape := naturals(*args[2].(*types.Tuple))
			return &view{args[0].(*storage), naturals(args[1:2])[0], shape, slices.Clip(naturals(*args[3].(*types.Tuple)))[:len(shape)]}
		}), nil
	case "torch._utils._rebuild_parameter":
		return constructor(func(args []any) any { return args[0] }), nil
	}
	return nil, fault.Invalid("it needs the Python object %s.%s, and drivel runs no code from a checkpoint; save the model with save_pretrained", module, name)
}

func naturals(values []any) (all []int) {
	for _, v := range values {
		if all = append(all, v.(int)); v.(int) < 0 {
			panic("a negative size")
		}
	}
	return all
}

func entries(dict any) iter.Seq2[any, any] {
	return func(yield func(key, value any) bool) {
		switch d := dict.(type) {
		case *types.OrderedDict:
			for key, e := range d.Map {
				if !yield(key, e.Value) {
					return
				}
			}
		case *types.Dict:
			for _, e := range *d {
				if !yield(e.Key, e.Value) {
					return
				}
			}
		}
	}
}
