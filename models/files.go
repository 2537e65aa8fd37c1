package models

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/filesum"
	"github.com/drivel-go/drivel/internal/inference/checkpoint"
	"github.com/drivel-go/drivel/internal/inference/hub"
	"github.com/drivel-go/drivel/internal/store"
)

// files are a model's files, in a folder, a bucket or the Hub. They remember which
// were used, for the digest.
type files struct {
	uri  string // pinned
	find func(name string) (string, error)
	used map[string]string
	// base, if set, has the files of an adapter's base.
	base *files
	// sha256 is that of a file, if finding it has taken that. Otherwise it is nil.
	sha256 func(path string) []byte
}

func newFiles(uri string) *files {
	return &files{uri: uri, used: map[string]string{}, sha256: func(string) []byte { return nil }}
}

var errGiveFolder = fault.Invalid("it is a file; give the folder that holds config.json, an .onnx file, or a fastText .bin or .ftz")

func openFiles(ctx context.Context, uri string) (*files, error) {
	f := newFiles("")
	info, err := os.Stat(uri)
	switch {
	case store.InBucket(uri):
		folder, err := store.At(uri)
		if err != nil {
			return nil, err
		}
		f.uri = folder.Location()
		f.find = func(name string) (string, error) { return store.Fetch(ctx, folder, name) }
		return f, nil
	case err == nil && info.IsDir():
		folder, err := filepath.Abs(uri)
		f.uri = folder
		f.find = func(name string) (string, error) {
			path := filepath.Join(folder, name)
			_, err := os.Stat(path)
			return path, err
		}
		return f, err
	case err == nil:
		return nil, errGiveFolder
	case !hub.IsName(uri):
		return nil, fault.Invalid("there is no such folder, and a Hub name looks like owner/name or owner/name@revision")
	}
	repo, err := hub.Open(ctx, uri, append([]string{checkpoint.AdapterFile}, fastTextNames...)...)
	if err != nil {
		return nil, err
	}
	return hubFiles(ctx, repo, repo.Name), nil
}

func hubFiles(ctx context.Context, repo *hub.Repo, name string) *files {
	f := newFiles(name + "@" + repo.Commit)
	f.find = func(name string) (string, error) { return repo.Path(ctx, name) }
	f.sha256 = repo.SHA256
	return f
}

// openOneFile takes a path, a bucket's object, or owner/name/FILE on the Hub with an optional @revision. It gives the file's name among the files.
func openOneFile(ctx context.Context, uri string) (_ *files, name string, _ error) {
	if _, err := os.Stat(uri); err == nil || store.InBucket(uri) {
		folder, name := filepath.Split(uri)
		f, err := openFiles(ctx, cmp.Or(folder, "."))
		if err != nil {
			return nil, "", err
		}
		f.uri = store.Join(f.uri, name)
		return f, name, nil
	}
	path, revision, _ := strings.Cut(uri, "@")
	parts := strings.SplitN(path, "/", 3)
	if len(parts) < 3 || !filepath.IsLocal(parts[2]) {
		return nil, "", fault.Invalid("there is no such file, and one on the Hub looks like owner/name/FILE")
	}
	ref := parts[0] + "/" + parts[1] + "@" + cmp.Or(revision, "main")
	if _, err := os.Stat(parts[0]); err == nil || !hub.IsName(ref) {
		return nil, "", fault.Invalid("there is no such file")
	}
	repo, err := hub.Open(ctx, ref, parts[2])
	if err != nil {
		return nil, "", err
	}
	return hubFiles(ctx, repo, path), parts[2], nil
}

// has is false only if all the files are surely absent. One that is damaged or cannot be fetched counts, so that reading it says so.
func (f *files) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := f.find(name)
		return !errors.Is(err, fs.ErrNotExist)
	})
}

// glob finds nothing unless the files are a local folder.
func (f *files) glob(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		found, _ := fs.Glob(os.DirFS(f.uri), pattern) // the patterns are sound
		names = append(names, found...)
	}
	return names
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
	if len(f.glob("tokenizer*.json")) == 0 && strings.HasPrefix(filepath.Base(f.uri), "checkpoint-") {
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
	if err := f.writeSums(all, ""); err != nil {
		return spec, err
	}
	digest := fmt.Sprintf("sha256:%x", all.Sum(nil))
	if spec.Digest != "" && spec.Digest != digest {
		return spec, fault.Invalid("its files have the digest %s here, but the run was started with %s", digest, spec.Digest)
	}
	spec.URI = f.uri
	spec.Digest = digest
	return spec, nil
}

func (f *files) writeSums(w io.Writer, prefix string) (err error) {
	for _, name := range slices.Sorted(maps.Keys(f.used)) {
		sum := f.sha256(f.used[name])
		if sum == nil {
			if sum, err = filesum.Of(f.used[name]); err != nil {
				return err
			}
		}
		fmt.Fprintf(w, "%x  %s%s\n", sum, prefix, name)
	}
	if f.base != nil {
		return f.base.writeSums(w, "base/")
	}
	return nil
}
