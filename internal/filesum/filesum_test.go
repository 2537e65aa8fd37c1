//go:build unix

package filesum

import (
	"bytes"
	"crypto/sha256"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/drivel-go/drivel/internal/fixture"
)

func TestASumIsRememberedUntilTheFileChanges(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	leastRemembered, settling = 1, 50*time.Millisecond
	cache, err := os.UserCacheDir()
	fixture.Must(t, err)
	path, backdated := filepath.Join(t.TempDir(), "model.bin"), time.Unix(1e9, 0)
	for _, contents := range []string{"first", "other"} {
		fixture.Must(t, os.WriteFile(path, []byte(contents), 0o600))
		fixture.Must(t, os.Chtimes(path, backdated, backdated))
		time.Sleep(2 * settling)
		for range 2 {
			got, err := Of(path)
			if want := sha256.Sum256([]byte(contents)); err != nil || !bytes.Equal(got, want[:]) {
				t.Fatalf("the sum of %q is %x, %v", contents, got, err)
			}
		}
	}
	notes, err := filepath.Glob(filepath.Join(cache, "drivel", "sums", "*"))
	if err != nil || len(notes) != 2 {
		t.Fatalf("the notes are %q, %v", notes, err)
	}
	marked := bytes.Repeat([]byte{7}, sha256.Size)
	for _, note := range notes {
		fixture.Must(t, os.WriteFile(note, marked, 0o600))
	}
	if got, _ := Of(path); !bytes.Equal(got, marked) {
		t.Error("the file was read again")
	}
}
