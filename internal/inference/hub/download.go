package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/gofrs/flock"

	"github.com/drivel-go/drivel/internal/progress"
)

// store makes sure of the file's blob and links path to it, under the lock that
// Hugging Face's libraries take.
func (r *Repo) store(ctx context.Context, file string, info fileInfo, path string) error {
	blob := r.path("blobs", info.etag)
	lock := flock.New(filepath.Join(r.cache, ".locks", r.folder, info.etag+".lock"))
	for _, p := range []string{blob, path, lock.Path()} {
		if err := os.MkdirAll(filepath.Dir(p), 0o755); err != nil {
			return err
		}
	}
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := verifyFile(blob, info); err != nil {
		if err := r.download(ctx, file, info, blob); err != nil {
			return err
		}
	}
	target, err := filepath.Rel(filepath.Dir(path), blob)
	if err != nil {
		return err
	}
	if err := os.Symlink(target, path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// download gives the blob its name only once it is whole and checked.
func (r *Repo) download(ctx context.Context, file string, info fileInfo, blob string) error {
	f, err := os.Create(blob + ".incomplete")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	defer f.Close()
	if info.size > 1<<20 {
		var end func()
		ctx, end = progress.Begin(ctx, "Downloading "+file, progress.Bytes, 0, info.size)
		defer end()
	}
	var have int64
	var failures int
	_, err = backoff.Retry(ctx, func() (int64, error) {
		n, mayPass, err := r.fetch(ctx, file, f, have)
		have += n
		if n == 0 {
			failures++
		}
		if !mayPass || failures > retries {
			return n, backoff.Permanent(err)
		}
		return n, err
	}, backoff.WithBackOff(&backoff.ZeroBackOff{}), backoff.WithMaxElapsedTime(0))
	if err != nil {
		return err
	}
	_, err = verify(f, info, have)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), blob)
}

// fetch appends the file's bytes after from. The client retries requests, so
// only a transfer that breaks off is worth another try here.
func (r *Repo) fetch(ctx context.Context, file string, to io.Writer, from int64) (n int64, retry bool, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	response, err := r.client.do(ctx, http.MethodGet, r.Name, r.Commit, file, from)
	if err != nil {
		return 0, false, err
	}
	defer response.Body.Close()
	silence := time.AfterFunc(r.client.patience, func() { cancel(errors.New("the transfer stalled")) })
	defer silence.Stop()
	if response.StatusCode != http.StatusPartialContent {
		if _, err := io.CopyN(io.Discard, watched{response.Body, func(int) { silence.Reset(r.client.patience) }}, from); err != nil {
			return 0, true, err
		}
	}
	n, err = io.Copy(to, watched{response.Body, func(n int) {
		silence.Reset(r.client.patience)
		progress.Add(ctx, progress.Bytes, n)
	}})
	_, local := errors.AsType[*fs.PathError](err)
	return n, !local, err
}

// watched is a reader that tells of each read.
type watched struct {
	io.Reader
	arrived func(n int)
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.arrived(n)
	return n, err
}

var errChecksum = errors.New("its checksum is not the one that the Hub gave")

func verifyFile(path string, info fileInfo) (sum []byte, _ error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	return verify(f, info, size)
}

// verify checks f against the ETag, which is the SHA-256 of a large file and
// the Git object id of a small one. It gives the first of those.
func verify(f io.ReaderAt, info fileInfo, size int64) (sum []byte, _ error) {
	if info.size > 0 && size != info.size {
		return nil, fmt.Errorf("got %d bytes of %d", size, info.size)
	}
	var h hash.Hash
	switch len(info.etag) {
	case 2 * sha256.Size:
		h = sha256.New()
	case 2 * sha1.Size:
		h = sha1.New()
		fmt.Fprintf(h, "blob %d\x00", size)
	default:
		return nil, nil
	}
	if _, err := io.Copy(h, io.NewSectionReader(f, 0, size)); err != nil {
		return nil, err
	}
	switch sum = h.Sum(nil); {
	case hex.EncodeToString(sum) != info.etag:
		return nil, errChecksum
	case len(sum) == sha256.Size:
		return sum, nil
	}
	return nil, nil
}
