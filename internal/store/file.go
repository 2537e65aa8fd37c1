package store

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// WriteFile is Write for a lone file. It leaves no Scratch folder beside it.
func WriteFile(ctx context.Context, location string, fill func(io.Writer) error) error {
	if !strings.Contains(location, "://") {
		return putFile(location, filepath.Dir(location), fill, os.Rename)
	}
	folder, name := path.Split(location)
	s, err := At(folder)
	if err != nil {
		return err
	}
	return s.Write(ctx, name, fill)
}

// putFile fills a file in scratch, and then gives it its place.
func putFile(path, scratch string, fill func(io.Writer) error, place func(from, to string) error) error {
	for _, folder := range []string{scratch, filepath.Dir(path)} {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
	}
	f, err := os.Create(filepath.Join(scratch, "."+rand.Text()))
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	w := bufio.NewWriterSize(f, 1<<16)
	if err := errors.Join(fill(w), w.Flush(), f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := place(f.Name(), path); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	_ = folder.Sync() // some file systems cannot sync a folder
	return folder.Close()
}
