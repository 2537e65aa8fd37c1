// Package hub fetches model files from the Hugging Face Hub into the cache
// that Hugging Face's own libraries use.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
)

// A Repo is a model on the Hub, pinned to one commit. It is not for concurrent use.
type Repo struct {
	Name, Commit string

	client  *client
	cache   string // the hub cache
	folder  string // this model's name within it
	offline bool
	// marks is what marksAbsentFiles has found.
	marks *bool
	// checked has the SHA-256 of each cached file that has been found sound, by its path. It is nil for a small one.
	checked map[string][]byte
}

var (
	validName     = regexp.MustCompile(`^(\w[\w.-]*/)?\w[\w.-]*$`)
	validRevision = regexp.MustCompile(`^\w[\w.+-]*(/\w[\w.+-]*)*$`)
	isCommit      = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// IsName reports whether ref has the form of a Hub name, with or without @revision.
func IsName(ref string) bool {
	name, revision, has := strings.Cut(ref, "@")
	return validName.MatchString(name) && (!has || validRevision.MatchString(revision))
}

// Open pins ref, which IsName accepts. It falls back on the cache when the Hub cannot be reached or refuses.
// The model must have config.json, or one of the other files.
func Open(ctx context.Context, ref string, otherFiles ...string) (*Repo, error) {
	name, revision, _ := strings.Cut(ref, "@")
	revision = cmp.Or(revision, "main")
	env := readEnvironment()
	if err := env.takeNamedToken(ctx); err != nil {
		return nil, err
	}
	r := &Repo{
		Name: name, client: newClient(env), offline: env.offline, checked: map[string][]byte{},
		cache: env.cache, folder: "models--" + strings.ReplaceAll(name, "/", "--"),
	}
	refPath := r.path("refs", revision)
	cached, _ := os.ReadFile(refPath)
	if r.Commit = strings.TrimSpace(string(cached)); isCommit.MatchString(revision) {
		r.Commit = revision
	}
	known := isCommit.MatchString(r.Commit) && exists(r.path("snapshots", r.Commit))
	switch {
	case known && (r.offline || r.Commit == revision):
		return r, nil
	case r.offline:
		return nil, fault.Invalid("it is not in the cache at %s, and HF_HUB_OFFLINE is set, or TRANSFORMERS_OFFLINE; unset it to download", r.cache)
	}
	info, err := r.client.head(ctx, name, revision, "config.json", known)
	for _, file := range otherFiles {
		if errors.Is(err, fs.ErrNotExist) {
			info, err = r.client.head(ctx, name, revision, file, known)
		}
	}
	switch {
	case errors.Is(err, errRefused) && known:
		progress.Notef(ctx, "The Hub refuses access to %s, so its cached copy is used.", name)
		r.offline = true
		return r, nil
	case errors.Is(err, errRefused) && r.client.isTokenStale:
		return nil, fault.Invalid("there is no such folder or public model, and the Hub refuses your token, which may have expired; " +
			"check the name, or run hf auth login, or set HF_TOKEN anew")
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, errRefused):
		return nil, fault.Invalid("there is no such folder, and the Hub has no such model at revision %s (%v); "+
			"check the name, or set HF_TOKEN if it is private or gated", revision, err)
	case err != nil && known && ctx.Err() == nil:
		progress.Notef(ctx, "The Hub did not answer (%v), so the cached copy of %s is used.", err, name)
		r.offline = true
		return r, nil
	case err != nil:
		return nil, err
	}
	if stale := r.Commit != info.commit; stale && revision != info.commit {
		err = writeFile(refPath, info.commit)
	}
	r.Commit = info.commit
	return r, err
}

// Path gives the local path of one of the model's files, which it downloads if
// need be, or fs.ErrNotExist.
func (r *Repo) Path(ctx context.Context, file string) (string, error) {
	path, absent := r.path("snapshots", r.Commit, file), r.path(".no_exist", r.Commit, file)
	if exists(path) {
		isSound, err := r.checkCached(ctx, file, path)
		if isSound || err != nil {
			return path, err
		}
	}
	if r.offline || exists(absent) {
		return "", fs.ErrNotExist
	}
	info, err := r.client.head(ctx, r.Name, r.Commit, file, false)
	if errors.Is(err, errNoEntry) {
		_ = writeFile(absent, "") // only saves a request, and the cache may be read-only
	}
	switch {
	case errors.Is(err, errNoEntry), errors.Is(err, fs.ErrNotExist) && !r.marksAbsentFiles(ctx):
		return "", fs.ErrNotExist
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("downloading %s: a 404 came that is not the Hub's own, so the file may be there; try again", file)
	}
	if err == nil {
		err = r.store(ctx, file, info, path)
	}
	if err != nil {
		return "", fmt.Errorf("downloading %s: %w", file, err)
	}
	return path, nil
}

// marksAbsentFiles reports whether the server says EntryNotFound of a file that no model has. The Hub does, and some mirrors do not.
func (r *Repo) marksAbsentFiles(ctx context.Context) bool {
	if r.marks == nil {
		_, err := r.client.head(ctx, r.Name, r.Commit, "absent.json", false)
		r.marks = new(err != nil && (errors.Is(err, errNoEntry) || !errors.Is(err, fs.ErrNotExist)))
	}
	return *r.marks
}

// checkCached holds a cached file to its checksum, which is its blob's name. A damaged one is to be fetched again, if that can be done.
func (r *Repo) checkCached(ctx context.Context, file, path string) (isSound bool, _ error) {
	if _, done := r.checked[path]; done {
		return true, nil
	}
	blob, _ := os.Readlink(path) // a cache without links has no checksums
	sum, err := verifyFile(path, fileInfo{etag: filepath.Base(blob)})
	switch {
	case err == nil:
		r.checked[path] = sum
		return true, nil
	case !errors.Is(err, errChecksum):
		return false, err
	case r.offline:
		return false, fault.Invalid("the cached file %s does not match its checksum, %s; it is fetched again once the Hub can be reached", path, filepath.Base(blob))
	}
	progress.Notef(ctx, "The cached %s of %s does not match its checksum, so it is fetched again.", file, r.Name)
	return false, nil
}

// SHA256 is that of a path from Path, if checking the file has taken it. Otherwise it is nil.
func (r *Repo) SHA256(path string) []byte { return r.checked[path] }

func (r *Repo) path(parts ...string) string {
	return filepath.Join(append([]string{r.cache, r.folder}, parts...)...)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return maybe.WriteFile(path, []byte(content), 0o644)
}
