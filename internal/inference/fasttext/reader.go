package fasttext

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unsafe"
)

// A reader takes little-endian values from the front of a file, without copying
// them. After its first failure it gives zeros, so a caller checks err once.
type reader struct {
	rest []byte
	// part names what is being read, for the error.
	part string
	err  error
}

// require records that the file is damaged unless ok. It reports whether all is still well.
func (r *reader) require(ok bool) bool {
	if !ok && r.err == nil {
		r.err = fmt.Errorf("the sizes in its %s do not fit together", r.part)
	}
	return r.err == nil
}

// take gives the bytes of count values of a size.
func (r *reader) take(count, size int) []byte {
	if !r.require(count >= 0) {
		return nil
	}
	if count > len(r.rest)/size {
		r.err = fmt.Errorf("it ends within its %s", r.part)
		return nil
	}
	taken := r.rest[:count*size]
	r.rest = r.rest[count*size:]
	return taken
}

func (r *reader) bool() bool {
	b := r.take(1, 1)
	return r.err == nil && r.require(b[0] <= 1) && b[0] == 1
}

func (r *reader) int32() int {
	b := r.take(1, 4)
	if r.err != nil {
		return 0
	}
	return int(int32(binary.LittleEndian.Uint32(b)))
}

func (r *reader) int64() int {
	b := r.take(1, 8)
	if r.err != nil {
		return 0
	}
	return int(int64(binary.LittleEndian.Uint64(b)))
}

// floats need not be aligned, which amd64 and arm64 allow.
func (r *reader) floats(rows, columns int) []float32 {
	if !r.require(columns > 0) {
		return nil
	}
	b := r.take(rows, 4*columns)
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/4)
}

// word reads up to a zero byte. The string is the file's own memory.
func (r *reader) word() string {
	end := bytes.IndexByte(r.rest, 0)
	if end < 0 {
		end = len(r.rest)
	}
	b := r.take(end+1, 1)
	if r.err != nil {
		return ""
	}
	return unsafe.String(unsafe.SliceData(b), end)
}
