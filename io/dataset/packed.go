package dataset

import (
	"bufio"
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// unpacker gives the way to unpack a compressed file, or nil.
func unpacker(r *bufio.Reader) func(io.Reader) (io.ReadCloser, error) {
	switch {
	case begins(r, "\x1f\x8b"):
		return func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }
	case begins(r, "\x28\xb5\x2f\xfd"), begins(r, "\x50\x2a\x4d\x18"): // pzstd starts with a frame to skip
		return func(r io.Reader) (io.ReadCloser, error) {
			d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(freeBytes))
			if err != nil {
				return nil, err
			}
			return d.IOReadCloser(), nil
		}
	}
	return nil
}

// unpack gives use a compressed file's contents. If all of them are wanted, it first sizes up the start.
func unpack(file *io.SectionReader, all bool, open func(io.Reader) (io.ReadCloser, error), use func(io.Reader) error) error {
	read := func(size int64, use func(io.Reader) error) error {
		packed := &counted{Reader: io.NewSectionReader(file, 0, size)}
		contents, err := open(packed)
		if err != nil {
			return damaged(err)
		}
		defer contents.Close()
		return use(&unpacked{counted: counted{Reader: contents}, packed: packed})
	}
	// Parsing that many rows would take minutes, and only counting their bytes takes a moment.
	const start = 2 << 20
	if !all {
		return read(file.Size(), use)
	}
	if err := read(min(file.Size(), start), func(r io.Reader) error {
		_, err := io.Copy(io.Discard, r)
		return err
	}); errors.Is(err, errExpands) {
		return err
	}
	return read(file.Size(), use)
}

// seekable gives use the file or, if that is nil, a temporary copy of its unpacked contents.
func seekable(file *io.SectionReader, contents io.Reader, use func(*io.SectionReader) error) error {
	if file != nil {
		return use(file)
	}
	temp, err := os.CreateTemp("", "drivel-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	defer temp.Close()
	size, err := io.Copy(temp, contents)
	if _, local := errors.AsType[*os.PathError](err); local {
		return err
	} else if err != nil {
		return damaged(err)
	}
	return use(io.NewSectionReader(temp, 0, size))
}
