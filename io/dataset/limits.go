package dataset

import (
	"io"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/drivel-go/drivel/internal/fault"
)

const (
	// maxRow is the size in bytes of the largest row that is read. A larger one is an error row.
	maxRow = 1 << 20
	// maxLine is the size from which a line shows that its file is not made of rows.
	maxLine    = 64 << 20
	maxColumns = 10_000
	// maxNesting is the depth of a JSON row's objects and arrays.
	maxNesting = 64
	// maxName is the length in bytes past which a JSON field's dotted name makes no column.
	maxName = 1024
	// Past freeBytes, data may unpack to maxExpansion times its size. Real text comes to about 3 to 10 times.
	freeBytes    = 128 << 20
	maxExpansion = 200
	// A column of few distinct values may come to this many times more.
	dictionaryGain = 50
	// maxWorkbook is the unpacked size of a workbook, some of which is held in memory.
	maxWorkbook = 1 << 30
)

var (
	errExpands = fault.Invalid("it unpacks to over %d MiB and over %d times its size, which is the limit; if it is real data, save it uncompressed", freeBytes>>20, maxExpansion)
	errLine    = fault.Invalid("it has a line of over %d MiB, and the limit for a row is %d MiB", maxLine>>20, maxRow>>20)
)

func expands(packed, unpacked int64) bool {
	return unpacked > freeBytes && unpacked/maxExpansion > packed
}

func checkColumns(n int) error {
	if n > maxColumns {
		return fault.Invalid("it has over %d columns, which is the limit", maxColumns)
	}
	return nil
}

// counted is a reader that knows how much it has given.
type counted struct {
	io.Reader
	n int64
}

func (c *counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n += int64(n)
	return n, err
}

// unpacked fails once its contents have outgrown the packed bytes behind them.
type unpacked struct {
	counted
	packed *counted
	// A stretch starts at these counts, so that an ordinary start excuses nothing later.
	from, fromPacked int64
}

func (u *unpacked) Read(p []byte) (int, error) {
	if expands(u.packed.n-u.fromPacked, u.n-u.from) {
		return 0, errExpands
	}
	if u.n-u.from > freeBytes {
		u.from = u.n
		u.fromPacked = u.packed.n
	}
	return u.counted.Read(p)
}

// An allowance is the memory that Arrow may hold, for a file of some size. It cannot be refused but by a panic.
type allowance struct {
	size int64
	held atomic.Int64
}

func (a *allowance) Allocate(size int) []byte {
	if expands(a.size, a.held.Add(int64(size))) {
		panic(errExpands)
	}
	return memory.DefaultAllocator.Allocate(size)
}

func (a *allowance) Reallocate(size int, old []byte) []byte {
	defer a.Free(old)
	grown := a.Allocate(size)
	copy(grown, old)
	return grown
}

func (a *allowance) Free(old []byte) { a.held.Add(-int64(len(old))) }
