// Package filesum gives a file's SHA-256. It remembers that of a large one, which takes a second a gigabyte to work out.
package filesum

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// Only tests change these.
var (
	leastRemembered int64 = 64 << 20
	// settling is longer than any file system's clock takes to tick. A file that changed more lately could change again with the same times.
	settling = 3 * time.Second
)

// Of reads the file, unless the user's cache has its sum from when it had this very inode, size and time of change.
// No program can set that time back.
func Of(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	note := noteOf(file)
	if sum, err := os.ReadFile(note); err == nil && len(sum) == sha256.Size {
		return sum, nil
	}
	h := sha256.New()
	if _, err := io.Copy(h, file); err != nil {
		return nil, err
	}
	if note != "" && note == noteOf(file) && os.MkdirAll(filepath.Dir(note), 0o700) == nil {
		_ = os.WriteFile(note, h.Sum(nil), 0o600) // with no note, or half of one, the file is read again
	}
	return h.Sum(nil), nil
}

// noteOf is where the sum of a file, as it is now, is kept. It is empty if that must not be.
func noteOf(file *os.File) string {
	s, isKnown := stateOf(file)
	cache, err := os.UserCacheDir()
	if !isKnown || err != nil || s.size < leastRemembered || time.Since(time.Unix(0, s.changed)) < settling {
		return ""
	}
	return filepath.Join(cache, "drivel", "sums", fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, file.Name(), s))))
}

type state struct {
	inode                   uint64
	size, modified, changed int64
}
