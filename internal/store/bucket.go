package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/pool"
)

// bucket is a folder of an object store. Credentials and endpoints come from
// each process's own environment, so none is ever in a job graph.
type bucket struct {
	root   string // scheme://bucket
	prefix string // empty, or ending in a slash
}

func newBucket(scheme, rest string) (Store, error) {
	name, folder, _ := strings.Cut(rest, "/")
	if scheme != "gs" && scheme != "s3" {
		return nil, fault.Invalid("%s:// is not supported; give a local path, gs:// or s3://", scheme)
	} else if name == "" || strings.ContainsAny(name, "@:?#*") {
		return nil, fault.Invalid("give %s://BUCKET/PATH, with any credentials in the environment", scheme)
	}
	return bucket{scheme + "://" + name, cleanPrefix(folder)}, nil
}

func cleanPrefix(folder string) string {
	if folder = strings.Trim(path.Clean("/"+folder), "/"); folder != "" {
		folder += "/"
	}
	return folder
}

func (b bucket) Location() string { return strings.TrimSuffix(b.root+"/"+b.prefix, "/") }

// explain gives an error the meaning that a disk's would have.
func (b bucket) explain(name string, err error) error {
	switch codeOf(err) {
	case gcerrors.OK:
		return nil
	case gcerrors.NotFound:
		err = fs.ErrNotExist
	case gcerrors.FailedPrecondition, gcerrors.AlreadyExists:
		err = fs.ErrExist
	case gcerrors.PermissionDenied:
		err = fault.Invalid("%w: %w", fs.ErrPermission, err)
	}
	return fmt.Errorf("%s/%s: %w", b.Location(), name, err)
}

func (b bucket) Exists(ctx context.Context, name string) (bool, error) {
	c, err := b.connect(ctx)
	if err != nil {
		return false, err
	}
	_, err = c.Attributes(ctx, b.prefix+name)
	if codeOf(err) == gcerrors.NotFound {
		return false, nil
	}
	return err == nil, b.explain(name, err)
}

func (b bucket) Open(ctx context.Context, name string) (Object, error) {
	c, err := b.connect(ctx)
	if err != nil {
		return Object{}, err
	}
	first, err := c.Attributes(ctx, b.prefix+name)
	if err != nil {
		return Object{}, b.explain(name, err)
	}
	blocks := newBlocks(first.Size, func(offset, length int64) (data []byte, err error) {
		// The clients retry a request, but not an answer that breaks off.
		for range 3 {
			if data, err = b.readRange(ctx, c, name, first, offset, length); !errors.Is(err, errBrokenOff) {
				break
			}
		}
		return data, err
	})
	return Object{io.NewSectionReader(blocks, 0, first.Size), blocks, first.ContentEncoding == "gzip"}, nil
}

var errBrokenOff = errors.New("the store's answer broke off")

func (b bucket) readRange(ctx context.Context, c *blob.Bucket, name string, first *blob.Attributes, offset, length int64) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute) // for an answer that stalls
	defer cancel()
	r, err := c.NewRangeReader(ctx, b.prefix+name, offset, length, asStored)
	if err != nil {
		return nil, b.explain(name, err)
	}
	defer r.Close()
	if !isSameObject(first, r) {
		return nil, fault.Invalid("%s/%s changed while it was being read", b.Location(), name)
	}
	data := make([]byte, length)
	if _, err = io.ReadFull(r, data); err != nil {
		return nil, fmt.Errorf("%s/%s: %w: %v", b.Location(), name, errBrokenOff, err) //nolint:errorlint // a broken stream is not the file's end
	}
	return data, nil
}

func (b bucket) Write(ctx context.Context, name string, fill func(io.Writer) error) error {
	return b.put(ctx, name, fill, false)
}

func (b bucket) Create(ctx context.Context, name string, fill func(io.Writer) error) error {
	return b.put(ctx, name, fill, true)
}

// put is one upload, which a store shows whole or not at all.
func (b bucket) put(ctx context.Context, name string, fill func(io.Writer) error, ifAbsent bool) error {
	c, err := b.connect(ctx)
	if err != nil {
		return err
	}
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	w, err := c.NewWriter(ctx, b.prefix+name, &blob.WriterOptions{ContentType: "application/octet-stream", IfNotExist: ifAbsent})
	if err != nil {
		return b.explain(name, err)
	}
	if err := fill(w); err != nil {
		abandon()
		_ = w.Close() // it only says that it was abandoned
		return err
	}
	err = b.explain(name, w.Close())
	// S3 drops an upload in several parts that loses a race, and then says only that it knows no such upload.
	if err != nil && ifAbsent && !errors.Is(err, fs.ErrExist) {
		if taken, _ := b.Exists(ctx, name); taken {
			return fmt.Errorf("%s/%s: %w", b.Location(), name, fs.ErrExist)
		}
	}
	return err
}

func (b bucket) list(ctx context.Context, prefix string, keep func(name string) bool) (entries []Entry, _ error) {
	c, err := b.connect(ctx)
	if err != nil {
		return nil, err
	}
	for objects := c.List(&blob.ListOptions{Prefix: b.prefix + prefix}); ; {
		o, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
			return entries, nil
		} else if err != nil {
			return nil, b.explain(prefix, err)
		}
		// Consoles show folders by empty objects whose names end in a slash.
		if name := o.Key[len(b.prefix):]; !strings.HasSuffix(o.Key, "/") && keep(name) {
			entries = append(entries, Entry{name, o.Size, writtenAt(o).UTC().Format(time.RFC3339Nano)})
		}
	}
}

func (b bucket) Glob(ctx context.Context, pattern string) ([]Entry, error) {
	if !doublestar.ValidatePattern(pattern) {
		return nil, doublestar.ErrBadPattern
	}
	literal := pattern[:strings.IndexAny(pattern+"*", `\*?[{`)]
	return b.list(ctx, strings.TrimSuffix(literal, "/"), func(name string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// Remove holds one page of the listing at a time.
func (b bucket) Remove(ctx context.Context, name string) error {
	c, err := b.connect(ctx)
	if err != nil {
		return err
	}
	const pageSize = 1000
	for token := blob.FirstPageToken; token != nil; {
		var page []*blob.ListObject
		if page, token, err = c.ListPage(ctx, token, pageSize, &blob.ListOptions{Prefix: b.prefix + name}); err != nil {
			return b.explain(name, err)
		}
		var doomed []string
		for _, o := range page {
			key := o.Key[len(b.prefix):]
			if (key == name || strings.HasPrefix(key, name+"/")) && !strings.HasSuffix(key, "/") {
				doomed = append(doomed, key)
			}
		}
		if err := b.Delete(ctx, doomed); err != nil {
			return err
		}
	}
	return nil
}

func (b bucket) Delete(ctx context.Context, names []string) error {
	c, err := b.connect(ctx)
	if err != nil {
		return err
	}
	return pool.Spread(ctx, len(names), AtOnce, func(ctx context.Context, i int) error {
		if err := b.explain(names[i], c.Delete(ctx, b.prefix+names[i])); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

func (b bucket) Folders(ctx context.Context, parent string) (names []string, _ error) {
	c, err := b.connect(ctx)
	if err != nil {
		return nil, err
	}
	for objects := c.List(&blob.ListOptions{Prefix: b.prefix + parent + "/", Delimiter: "/"}); ; {
		o, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			return names, nil
		} else if err != nil {
			return nil, b.explain(parent, err)
		}
		if o.IsDir {
			names = append(names, path.Clean(o.Key[len(b.prefix):]))
		}
	}
}

// Prune has nothing to do, since a bucket has no empty folders.
func (bucket) Prune(string) {}
