// Package table writes and reads tables of the row types in package schemas, as
// Parquet or as Arrow files.
package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"path"

	"github.com/parquet-go/parquet-go"

	"github.com/drivel-go/drivel/internal/store"
)

// A Format is a file format, and its extension.
type Format string

// The formats.
const (
	Parquet Format = "parquet"
	Arrow   Format = "arrow"
)

// groupRows bounds the rows that a Parquet writer holds in memory.
const groupRows = 1 << 17

type writer[T any] interface {
	Write([]T) (int, error)
	Close() error
}

// Write streams batches of rows to w as one file.
func Write[T any](w io.Writer, format Format, batches iter.Seq2[[]T, error]) (err error) {
	var out writer[T]
	switch format {
	case Parquet:
		out = parquet.NewGenericWriter[T](w, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(groupRows),
			// The plainest pages and strings, which every warehouse reads.
			parquet.DataPageVersion(1), parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain))
	case Arrow:
		if out, err = newArrowWriter[T](w); err != nil {
			return err
		}
	default:
		return fmt.Errorf("table: unknown format %q", format)
	}
	for rows, err := range batches {
		if err != nil {
			return err
		}
		if _, err := out.Write(rows); err != nil {
			return err
		}
	}
	return out.Close()
}

// Read yields the rows of the named table of a run, in order. An error ends the sequence.
func Read[T any](ctx context.Context, run, name string) iter.Seq2[T, error] {
	return readMatching[T](ctx, run, name, name+"/part-*")
}

// ReadPart is Read for one part, as the run's manifest names it.
func ReadPart[T any](ctx context.Context, run, part string) iter.Seq2[T, error] {
	return readMatching[T](ctx, run, path.Dir(part), part)
}

func readMatching[T any](ctx context.Context, run, name, pattern string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := readParts(ctx, run, pattern, func(row T) bool { return yield(row, nil) })
		if err != nil && !errors.Is(err, errStopped) {
			yield(*new(T), fmt.Errorf("table %s of %s: %w", name, run, err))
		}
	}
}

var errStopped = errors.New("stopped")

func readParts[T any](ctx context.Context, run, pattern string, use func(T) bool) error {
	folder, err := store.At(run)
	if err != nil {
		return err
	}
	parts, err := folder.Glob(ctx, pattern)
	if err == nil && len(parts) == 0 {
		err = errors.New("there is no such table")
	}
	for i := 0; err == nil && i < len(parts); i++ {
		var o store.Object
		if o, err = folder.Open(ctx, parts[i].Name); err != nil {
			break
		}
		read := readParquet[T]
		if path.Ext(parts[i].Name) == "."+string(Arrow) {
			read = readArrow[T]
		}
		err = errors.Join(read(o.SectionReader, use), o.Close())
	}
	return err
}

func readParquet[T any](r *io.SectionReader, use func(T) bool) error {
	file, err := parquet.OpenFile(r, r.Size())
	if err != nil {
		return err
	}
	reader := parquet.NewGenericReader[T](file)
	defer reader.Close()
	for {
		rows := make([]T, 256) // afresh, or the reader would reuse the last rows' slices and maps
		n, err := reader.Read(rows)
		for _, row := range rows[:n] {
			if !use(row) {
				return errStopped
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
