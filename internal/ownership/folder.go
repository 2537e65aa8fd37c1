// Package ownership decides what drivel may remove or replace, and keeps an output
// apart from what a command reads and from other runs. No other package removes or
// replaces anything in a place that the user chose.
package ownership

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/store"
)

// A Folder is a place that drivel writes to, with the list of what is drivel's own there.
type Folder struct {
	files store.Store
	// listed are globs.
	listed []string
}

// Open reads the claim, manifest, audit's record or sweep's index in a folder. With none, nothing there is drivel's.
func Open(ctx context.Context, location string) (Folder, error) {
	files, err := store.At(location)
	if err != nil {
		return Folder{}, err
	}
	listed, err := readList(ctx, location)
	return Folder{files, listed}, err
}

// Owns is the one decision of whether drivel may remove or replace something.
func (f Folder) Owns(name string) bool {
	return slices.ContainsFunc(f.listed, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

func (f Folder) foreign(name string) error {
	return fault.Invalid("%s is in the way, and drivel did not write it; move it, or choose another --output", store.Join(f.files.Location(), name))
}

// Parts lists the parts of tables that drivel wrote and that are still there.
func (f Folder) Parts(ctx context.Context) ([]string, error) {
	var parts []string
	for _, table := range f.tables() {
		found, err := f.files.Glob(ctx, table+"/part-*")
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			if f.Owns(file.Name) {
				parts = append(parts, file.Name)
			}
		}
	}
	return parts, nil
}

// tables are the folders in which parts are listed.
func (f Folder) tables() (names []string) {
	for _, glob := range f.listed {
		if table, _, isPart := strings.Cut(glob, "/part-"); isPart && !slices.Contains(names, table) {
			names = append(names, table)
		}
	}
	return names
}

// Remove deletes what drivel wrote, and the folders that this leaves empty. It refuses anything else.
func (f Folder) Remove(ctx context.Context, names ...string) error {
	for _, name := range names {
		if !f.Owns(name) {
			return f.foreign(name)
		}
		if err := f.files.Remove(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// Delete is Remove for many files at once. It leaves their folders.
func (f Folder) Delete(ctx context.Context, names []string) error {
	for _, name := range names {
		if !f.Owns(name) {
			return f.foreign(name)
		}
	}
	return f.files.Delete(ctx, names)
}

// RemoveWork deletes the chunks of runs, but for the folders to keep, and writes that were cut short.
func (f Folder) RemoveWork(ctx context.Context, keep ...string) error {
	chunks, err := f.files.Folders(ctx, store.Work)
	if err != nil {
		return err
	}
	unfinished, err := f.files.Glob(ctx, scratchFiles)
	if err != nil {
		return err
	}
	names := slices.DeleteFunc(chunks, func(name string) bool { return !f.Owns(name) || slices.Contains(keep, name) })
	for _, file := range unfinished {
		names = append(names, file.Name)
	}
	if err := f.Remove(ctx, names...); err != nil {
		return err
	}
	f.files.Prune(store.Scratch)
	return nil
}

// Replace writes a file, in place of one that drivel wrote if that is there.
func (f Folder) Replace(ctx context.Context, name string, fill func(io.Writer) error) error {
	if f.Owns(name) {
		return f.files.Write(ctx, name, fill)
	}
	err := f.files.Create(ctx, name, fill)
	if errors.Is(err, fs.ErrExist) {
		return f.foreign(name)
	}
	return err
}

// Tidy removes the folder in which a location's files were written, if that is empty.
func Tidy(location string) {
	if files, err := store.At(location); err == nil {
		files.Prune(store.Scratch)
	}
}
