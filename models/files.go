package models

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/hub"
	"github.com/drivel-go/drivel/internal/store"
)

// files are a model's files, in a folder, a bucket or the Hub. They remember which
// were used, for the digest.
type files struct {
	uri  string // pinned
	find func(name string) (string, error)
	used map[string]string
}

func openFiles(ctx context.Context, uri string) (*files, error) {
	f := &files{used: map[string]string{}}
	info, err := os.Stat(uri)
	switch {
	case store.InBucket(uri):
		folder, err := store.At(uri)
		if err != nil {
			return nil, err
		}
		f.uri, f.find = folder.Location(), func(name string) (string, error) { return store.Fetch(ctx, folder, name) }
		return f, nil
	case err == nil && info.IsDir():
		folder, err := filepath.Abs(uri)
		f.uri, f.find = folder, func(name string) (string, error) {
			path := filepath.Join(folder, name)
			_, err := os.Stat(path)
			return path, err
		}
		return f, err
	case err == nil:
		return nil, fault.Invalid("it is a file; give the folder that holds config.json, or an .onnx file")
	case !hub.IsName(uri):
		return nil, fault.Invalid("there is no such folder, and a Hub name looks like owner/name or owner/name@revision")
	}
	repo, err := hub.Open(ctx, uri)
	if err != nil {
		return nil, err
	}
	f.uri = repo.Name + "@" + repo.Commit
	f.find = func(name string) (string, error) { return repo.Path(ctx, name) }
	return f, nil
}

func (f *files) locate(name string) (string, error) {
	path, err := f.find(name)
	if err == nil {
		f.used[name] = path
	}
	return path, err
}

func (f *files) read(name string) ([]byte, error) {
	path, err := f.locate(name)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// readTokenizer also looks above a Trainer's checkpoint, which may have been saved without one.
func (f *files) readTokenizer(name string) ([]byte, error) {
	if own, _ := fs.Glob(os.DirFS(f.uri), "tokenizer*.json"); len(own) == 0 && strings.HasPrefix(filepath.Base(f.uri), "checkpoint-") {
		above := filepath.Join(f.uri, "..", name)
		if data, err := os.ReadFile(above); err == nil {
			f.used[name] = above
			return data, nil
		}
	}
	return f.read(name)
}

// pin completes spec with the digest of the files used: the SHA-256 of what
// sha256sum prints for them, in name order.
func (f *files) pin(spec Spec) (Spec, error) {
	all := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(f.used)) {
		sum, err := hashFile(f.used[name])
		if err != nil {
			return spec, err
		}
		fmt.Fprintf(all, "%x  %s\n", sum, name)
	}
	digest := fmt.Sprintf("sha256:%x", all.Sum(nil))
	if spec.Digest != "" && spec.Digest != digest {
		return spec, fault.Invalid("its files have the digest %s here, but the run was started with %s", digest, spec.Digest)
	}
	spec.URI, spec.Digest = f.uri, digest
	return spec, nil
}

func hashFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	h := sha256.New()
	_, err = io.Copy(h, f)
	return h.Sum(nil), err
}
