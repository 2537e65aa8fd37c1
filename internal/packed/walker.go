package packed

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"sync"
	"unicode/utf8"
)

// A walker writes the values that it is shown or, if it is reading, sets them. So one list of a type's fields serves for both.
type walker struct {
	data    []byte
	reading bool
	// read counts the bytes that were taken. overran says that more were wanted than there are.
	read    int
	overran bool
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
	var n uint64
	if *v {
		n = 1
	}
	w.unsigned(&n)
	if w.reading {
		*v = n == 1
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

// text copies what it reads, so that a row which is kept does not keep its whole chunk.
// It mends bad UTF-8, as JSON does, since a model's labels and errors may have that and a table may not.
func (w *walker) text(v *string) {
	if !w.reading {
		valid := *v
		if !utf8.ValidString(valid) {
			valid = string([]rune(valid))
		}
		w.count(len(valid))
		w.data = append(w.data, valid...)
		return
	}
	n := w.count(0)
	*v = string(w.data[w.read : w.read+n])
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

func list[T any](w *walker, all *[]T, one func(*walker, *T)) {
	if n := w.count(len(*all)); w.reading {
		*all = nil
		if n > 0 {
			*all = make([]T, n)
		}
	}
	for i := range *all {
		one(w, &(*all)[i])
	}
}

func nullable[T any](w *walker, v **T, one func(*walker, *T)) {
	present := *v != nil
	w.flag(&present)
	if !present {
		return
	}
	if w.reading {
		*v = new(T)
	}
	one(w, *v)
}
