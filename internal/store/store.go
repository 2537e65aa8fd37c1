// Package store is the one door to files. It asks only what an object store can
// give: range reads, atomic writes and a conditional create.
package store

import (
	"context"
	"io"
	"io/fs"
	"strings"
)

// A Store is a folder. Names are relative to it, with forward slashes. What is
// absent gives fs.ErrNotExist.
type Store interface {
	// Location is the folder's absolute name, from which At opens it again.
	Location() string
	Open(ctx context.Context, name string) (Object, error)
	// Write makes name hold all that fill wrote, or leaves it as it was.
	Write(ctx context.Context, name string, fill func(io.Writer) error) error
	// Create is Write that gives fs.ErrExist if name is taken.
	Create(ctx context.Context, name string, fill func(io.Writer) error) error
	// Glob lists files in name order. ** matches any number of folders.
	Glob(ctx context.Context, pattern string) ([]Entry, error)
	// Folders lists the folders that lie directly in parent.
	Folders(ctx context.Context, parent string) ([]string, error)
	// Remove deletes name and anything below it, and prunes its folder. Absence is no error.
	Remove(ctx context.Context, name string) error
	// Prune deletes a folder if it is empty, and so on upwards, but never the store's own.
	Prune(folder string)
}

// An Object is an open file.
type Object struct {
	*io.SectionReader
	io.Closer
}

// An Entry describes a file. Its Version changes when it is rewritten.
type Entry struct {
	Name    string `json:"name"`
	Size    int64  `json:"size"`
	Version string `json:"version"`
}

const (
	// Work is the folder of a run's chunks.
	Work = "_work"
	// Scratch is the folder in which a store may keep unfinished writes.
	Scratch = Work + "/tmp"
)

// At opens the folder at location, which need not exist yet.
func At(location string) (Store, error) {
	if scheme, rest, remote := strings.Cut(location, "://"); remote {
		return newBucket(scheme, rest)
	}
	return newDisk(location)
}

// ReadAll reads a small file.
func ReadAll(ctx context.Context, s Store, name string) ([]byte, error) {
	o, err := s.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer o.Close()
	data := make([]byte, o.Size())
	_, err = io.ReadFull(o, data)
	return data, err
}

// Stat describes one file as it is now.
func Stat(ctx context.Context, s Store, name string) (Entry, error) {
	found, err := s.Glob(ctx, Literally(name))
	if err != nil {
		return Entry{}, err
	}
	if len(found) == 0 {
		return Entry{}, fs.ErrNotExist
	}
	return found[0], nil
}
