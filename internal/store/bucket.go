package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/gcsblob" // gs://
	_ "gocloud.dev/blob/s3blob"  // s3://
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

// firstAnswer is how long a store has to show that it is there. Its clients would retry for minutes.
const firstAnswer = 8 * time.Second

// connections holds a *blob.Bucket for each address that has answered.
var connections sync.Map

func (b bucket) connect(ctx context.Context) (*blob.Bucket, error) {
	address, custom := b.root, os.Getenv("STORAGE_EMULATOR_HOST")
	if strings.HasPrefix(b.root, "s3") {
		custom = os.Getenv("AWS_ENDPOINT_URL_S3") + os.Getenv("AWS_ENDPOINT_URL")
		// Other makers' stores seldom have a host name for each bucket.
		address += "?" + url.Values{"use_path_style": {fmt.Sprint(custom != "")}}.Encode()
	}
	if known, ok := connections.Load(address + custom); ok {
		return known.(*blob.Bucket), nil
	}
	opened, err := blob.OpenBucket(context.WithoutCancel(ctx), address)
	if err != nil {
		return nil, fault.Invalid("%s: %w", b.root, err)
	}
	soon, cancel := context.WithTimeout(ctx, firstAnswer)
	defer cancel()
	_, _, err = opened.ListPage(soon, blob.FirstPageToken, 1, &blob.ListOptions{Prefix: b.prefix})
	switch code := gcerrors.Code(err); {
	case err == nil:
		connections.Store(address+custom, opened)
		return opened, nil
	case code == gcerrors.NotFound:
		err = fault.Invalid("there is no bucket %s, or these credentials cannot see it", b.root)
	case code == gcerrors.PermissionDenied:
		err = fault.Invalid("these credentials may not list %s: %w", b.Location(), err)
	default:
		err = fmt.Errorf("cannot reach %s: %w", b.root, err)
	}
	return nil, errors.Join(err, opened.Close())
}

// explain gives an error the meaning that a disk's would have.
func (b bucket) explain(name string, err error) error {
	switch gcerrors.Code(err) {
	case gcerrors.OK:
		return nil
	case gcerrors.NotFound:
		err = fs.ErrNotExist
	case gcerrors.FailedPrecondition, gcerrors.AlreadyExists:
		err = fs.ErrExist
	}
	return fmt.Errorf("%s/%s: %w", b.Location(), name, err)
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
	blocks := newBlocks(first.Size, func(offset, length int64) ([]byte, error) {
		r, err := c.NewRangeReader(ctx, b.prefix+name, offset, length, nil)
		if err != nil {
			return nil, b.explain(name, err)
		}
		defer r.Close()
		if r.Size() != first.Size || r.ModTime().Sub(first.ModTime).Abs() >= time.Second {
			return nil, fault.Invalid("%s/%s changed while it was being read", b.Location(), name)
		}
		data := make([]byte, length)
		if _, err = io.ReadFull(r, data); err != nil {
			return nil, fmt.Errorf("%s/%s: %v", b.Location(), name, err) //nolint:errorlint // a broken stream is not the file's end
		}
		return data, nil
	})
	return Object{io.NewSectionReader(blocks, 0, first.Size), blocks}, nil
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
	return b.explain(name, w.Close())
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
			entries = append(entries, Entry{name, o.Size, o.ModTime.UTC().Format(time.RFC3339Nano)})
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

func (b bucket) Remove(ctx context.Context, name string) error {
	all, err := b.list(ctx, name, func(key string) bool { return key == name || strings.HasPrefix(key, name+"/") })
	if err != nil {
		return err
	}
	c, err := b.connect(ctx)
	if err != nil {
		return err
	}
	return pool.Spread(ctx, len(all), 16, func(ctx context.Context, i int) error {
		if err := b.explain(all[i].Name, c.Delete(ctx, b.prefix+all[i].Name)); !errors.Is(err, fs.ErrNotExist) {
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
