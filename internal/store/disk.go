package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/drivel-go/drivel/internal/fault"
)

// disk is a local folder.
type disk string

func newDisk(location string) (Store, error) {
	root, err := filepath.Abs(location)
	if info, missing := os.Stat(root); missing == nil && !info.IsDir() {
		return nil, fault.Invalid("%s is a file, not a folder", location)
	}
	return disk(root), err
}

func (d disk) Location() string        { return string(d) }
func (d disk) path(name string) string { return filepath.Join(string(d), filepath.FromSlash(name)) }

func (d disk) Open(_ context.Context, name string) (Object, error) {
	f, err := os.Open(d.path(name))
	if err != nil {
		return Object{}, err
	}
	info, err := f.Stat()
	if err != nil {
		return Object{}, errors.Join(err, f.Close())
	}
	return Object{io.NewSectionReader(f, 0, info.Size()), f}, nil
}

func (d disk) Write(_ context.Context, name string, fill func(io.Writer) error) error {
	return putFile(d.path(name), d.path(Scratch), fill, os.Rename)
}

func (d disk) Create(_ context.Context, name string, fill func(io.Writer) error) error {
	return putFile(d.path(name), d.path(Scratch), fill, os.Link)
}

func (d disk) Glob(_ context.Context, pattern string) ([]Entry, error) {
	var entries []Entry
	err := doublestar.GlobWalk(os.DirFS(string(d)), pattern, func(name string, _ fs.DirEntry) error {
		info, err := os.Stat(d.path(name))
		if err == nil && info.Mode().IsRegular() {
			entries = append(entries, Entry{name, info.Size(), info.ModTime().UTC().Format(time.RFC3339Nano)})
		}
		return err
	}, doublestar.WithFailOnIOErrors())
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

func (d disk) Remove(_ context.Context, name string) error { return os.RemoveAll(d.path(name)) }
