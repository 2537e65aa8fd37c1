package workdir

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/bandit"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/internal/shelf"
	"github.com/drivel-go/drivel/internal/store"
)

// Keys that several packages go by.
const (
	// Splits is that of the list of the input's splits.
	Splits = "splits"
	// Results starts that of everything that cost model calls.
	Results = "results/"
)

func (d Dir) chunks() string { return store.Work + "/run-" + d.Run }

// File is the name in the folder of what is committed under key.
func (d Dir) File(key string) string { return d.chunks() + "/" + key }

// ModelFile is the name in a folder of a copy of the file of a model in Python, which has a digest. It goes when the chunks do.
func ModelFile(digest string) string { return Dir{Run: digest[:12]}.File("model.py") }

// Shelf has all that is committed.
func (d Dir) Shelf() shelf.Shelf { return shelf.Shelf{Location: d.Location, Prefix: d.File("")} }

// Has reports whether key is committed.
func (d Dir) Has(ctx context.Context, key string) (bool, error) { return d.Shelf().Has(ctx, key) }

// ClearChunks removes this run's chunks from a folder that another claim still holds.
func (d Dir) ClearChunks(ctx context.Context) error {
	folder, err := ownership.Open(ctx, d.Location)
	if err != nil {
		return err
	}
	defer ownership.Tidy(d.Location)
	return folder.Remove(ctx, d.chunks())
}

// Commit stores v under key in one atomic write. Doing it twice is harmless.
func (d Dir) Commit(ctx context.Context, key string, v any) error { return d.Shelf().Put(ctx, key, v) }

// Load reads what was committed under key. If that is damaged or gone, the error matches fault.ErrLost.
func (d Dir) Load(ctx context.Context, key string, into any) error {
	return d.Shelf().Get(ctx, key, into)
}

// Committed lists, in order, the keys that match a glob.
func (d Dir) Committed(ctx context.Context, pattern string) ([]string, error) {
	s, err := store.At(d.Location)
	if err != nil {
		return nil, err
	}
	files, err := s.Glob(ctx, d.File(pattern))
	keys := make([]string, len(files))
	for i, f := range files {
		keys[i] = strings.TrimPrefix(f.Name, d.File(""))
	}
	return keys, err
}

// Salvage keeps the chunks that are sound and worth keeping. It removes the others, and the parts that were made from them.
func (d Dir) Salvage(ctx context.Context, worthKeeping func(key string) bool) error {
	folder, err := d.own(ctx)
	if err != nil {
		return err
	}
	doomed, err := folder.Parts(ctx)
	if err != nil {
		return err
	}
	if _, err := d.Manifest(ctx); !absent(err) {
		return err // another launch has just finished the run
	}
	keys, err := d.Committed(ctx, "**")
	if err != nil {
		return err
	}
	isSound := make([]bool, len(keys))
	err = pool.Spread(ctx, len(keys), store.AtOnce, func(ctx context.Context, i int) error {
		if !worthKeeping(keys[i]) {
			return nil
		}
		err := d.Shelf().Check(ctx, keys[i])
		isSound[i] = err == nil
		if errors.Is(err, fault.ErrLost) {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	for i, key := range keys {
		if !isSound[i] {
			doomed = append(doomed, d.File(key))
		}
	}
	return folder.Delete(ctx, doomed)
}

// A Remover removes what a run has committed.
type Remover struct {
	dir    Dir
	folder ownership.Folder
}

// Remover reads the claim once, for many removals.
func (d Dir) Remover(ctx context.Context) (*Remover, error) {
	folder, err := d.own(ctx)
	if err != nil {
		return nil, err
	}
	return &Remover{d, folder}, nil
}

// Keys removes what is committed under them, if anything is.
func (r *Remover) Keys(ctx context.Context, keys []string) error {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = r.dir.File(key)
	}
	return r.folder.Delete(ctx, names)
}

// Probes lists the batches of probes that are committed, by their first rows.
func (d Dir) Probes(ctx context.Context) ([]bandit.Key, error) {
	names, err := d.Committed(ctx, Results+"*")
	if err != nil {
		return nil, err
	}
	keys := make([]bandit.Key, len(names))
	for i, name := range names {
		if keys[i], err = bandit.ParseKey(strings.TrimPrefix(name, Results)); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(keys, func(a, b bandit.Key) int { return cmp.Compare(a.FirstRow, b.FirstRow) })
	return keys, nil
}
