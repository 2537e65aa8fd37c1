package store

import (
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Readers ask for a few kilobytes at a time, and a Parquet reader in several places by turns.
const (
	blockSize  = 4 << 20
	blocksKept = 8
)

// blocks turn small reads into a few large requests.
type blocks struct {
	size  int64
	fetch func(offset, length int64) ([]byte, error)

	mu     sync.Mutex
	recent *lru.Cache[int64, []byte]
	failed error
}

func newBlocks(size int64, fetch func(offset, length int64) ([]byte, error)) *blocks {
	recent, _ := lru.New[int64, []byte](blocksKept) // only a size under 1 fails
	return &blocks{size: size, fetch: fetch, recent: recent}
}

// ReadAt is only asked for bytes that there are, by a SectionReader.
func (b *blocks) ReadAt(p []byte, offset int64) (n int, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for n < len(p) {
		at := offset + int64(n)
		start := at / blockSize * blockSize
		block, ok := b.recent.Get(start)
		if !ok {
			if block, b.failed = b.fetch(start, min(blockSize, b.size-start)); b.failed != nil {
				return n, b.failed
			}
			b.recent.Add(start, block)
		}
		n += copy(p[n:], block[at-start:])
	}
	return n, nil
}

// Close gives the last request's failure, which a decoder may have taken for damage in the file.
func (b *blocks) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.failed
}
