package packed

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"sync"
	"unicode/utf8"
	"unsafe"
)

// A walker writes the values that it is shown or, if it is reading, sets them. So one list of a type's fields serves for both.
type walker struct {
	data    []byte
	reading bool
	// read counts the bytes that were taken. overran says that more were wanted than there are.
	read    int
	overran bool

	// shares says that what is read may share memory: texts with data, and fields with their neighbours in these slabs.
	shares bool
	texts  []string
	floats []float64
	flags  []bool
}

// room gives n new values, from a slab if the walker shares.
func room[T any](w *walker, slab *[]T, n int) []T {
	const slabSize = 512
	if !w.shares || slab == nil {
		return make([]T, n)
	}
	if len(*slab) < n {
		*slab = make([]T, max(n, slabSize))
	}
	taken := (*slab)[:n:n]
	*slab = (*slab)[n:]
	return taken
}

var walkers = sync.Pool{New: func() any { return new(walker) }}

func newWalker() *walker { return walkers.Get().(*walker) }

// release keeps its memory for the next one.
func (w *walker) release() {
	*w = walker{data: w.data[:0]}
	walkers.Put(w)
}

func (w *walker) unsigned(n *uint64) {
	if !w.reading {
		w.data = binary.AppendUvarint(w.data, *n)
		return
	}
	var size int
	*n, size = binary.Uvarint(w.data[w.read:])
	w.overran = w.overran || size <= 0
	w.read += max(0, size)
}

// count walks the length of a string, list or map. Each element takes a byte, so one that is read is at most the bytes left.
func (w *walker) count(length int) int {
	n := uint64(length)
	w.unsigned(&n)
	if w.reading && n > uint64(len(w.data)-w.read) {
		w.overran = true
		return 0
	}
	return int(n)
}

func (w *walker) integer(v *int64) {
	n := uint64(*v)
	w.unsigned(&n)
	if w.reading {
		*v = int64(n)
	}
}

func (w *walker) flag(v *bool) {
	switch {
	case !w.reading && *v:
		w.data = append(w.data, 1)
	case !w.reading:
		w.data = append(w.data, 0)
	case w.read == len(w.data):
		w.overran = true
	default:
		*v = w.data[w.read] == 1
		w.read++
	}
}

func (w *walker) float(v *float64) {
	const size = 8
	switch {
	case !w.reading:
		w.data = binary.LittleEndian.AppendUint64(w.data, math.Float64bits(*v))
	case w.read+size > len(w.data):
		w.overran = true
	default:
		*v = math.Float64frombits(binary.LittleEndian.Uint64(w.data[w.read:]))
		w.read += size
	}
}

// text mends bad UTF-8, as JSON does, since a model's labels and errors may have that and a table may not.
func (w *walker) text(v *string) {
	if !w.reading {
		valid := *v
		if !utf8.ValidString(valid) {
			valid = string([]rune(valid))
		}
		w.data = append(binary.AppendUvarint(w.data, uint64(len(valid))), valid...)
		return
	}
	n := w.count(0)
	if raw := w.data[w.read : w.read+n]; w.shares {
		*v = unsafe.String(unsafe.SliceData(raw), n)
	} else {
		*v = string(raw)
	}
	w.read += n
}

// textMap reads an empty map as nil, and so does list. The tables do not tell the two apart.
func (w *walker) textMap(m *map[string]string) {
	n := w.count(len(*m))
	switch {
	case n == 0:
	case w.reading:
		*m = make(map[string]string, n)
		for range n {
			var key, value string
			w.text(&key)
			w.text(&value)
			(*m)[key] = value
		}
	default:
		for _, key := range slices.Sorted(maps.Keys(*m)) {
			w.text(&key)
			w.text(new((*m)[key]))
		}
	}
}

func list[T any](w *walker, all, slab *[]T, one func(*walker, *T)) {
	if n := w.count(len(*all)); w.reading {
		*all = nil
		if n > 0 {
			*all = room(w, slab, n)
		}
	}
	for i := range *all {
		one(w, &(*all)[i])
	}
}

func nullable[T any](w *walker, v **T, slab *[]T, one func(*walker, *T)) {
	present := *v != nil
	w.flag(&present)
	if !present {
		return
	}
	if w.reading {
		*v = &room(w, slab, 1)[0]
	}
	one(w, *v)
}

// reserve makes room for about what a batch will take, since growing by steps would copy it several times.
func reserve[T any](w *walker, batch []T, sizeOf func(*T) int) {
	size := 0
	for i := range batch {
		size += sizeOf(&batch[i])
	}
	w.data = slices.Grow(w.data, size)
}
