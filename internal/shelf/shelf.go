// Package shelf keeps values in a folder that all workers can see. Each is written once, atomically, and with a checksum.
package shelf

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/packed"
	"github.com/drivel-go/drivel/internal/store"
)

// A Shelf is the files of a folder whose names start with Prefix.
type Shelf struct{ Location, Prefix string }

// Has reports whether a key has been put.
func (s Shelf) Has(ctx context.Context, key string) (bool, error) {
	folder, err := store.At(s.Location)
	if err != nil {
		return false, err
	}
	return folder.Exists(ctx, s.Prefix+key)
}

// Put leaves a key as it is, if it has been put before.
func (s Shelf) Put(ctx context.Context, key string, value any) error {
	folder, err := store.At(s.Location)
	if err != nil {
		return err
	}
	err = folder.Create(ctx, s.Prefix+key, func(w io.Writer) error { return packed.Pack(w, value) })
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// Get takes a pointer. If the value is damaged or gone, the error matches fault.ErrLost.
func (s Shelf) Get(ctx context.Context, key string, into any) error {
	return s.read(ctx, key, func(data []byte) error { return packed.Unpack(data, into) })
}

// Check is Get that only looks at the checksum.
func (s Shelf) Check(ctx context.Context, key string) error { return s.read(ctx, key, packed.Check) }

func (s Shelf) read(ctx context.Context, key string, unpack func([]byte) error) error {
	data, err := store.Read(ctx, s.Location, s.Prefix+key)
	if errors.Is(err, fs.ErrNotExist) {
		return fault.Lost("%s is gone", store.Join(s.Location, s.Prefix+key))
	}
	if err != nil {
		return err
	}
	if err := unpack(data); err != nil {
		return fault.Lost("%s is damaged: %w", store.Join(s.Location, s.Prefix+key), err)
	}
	return nil
}
