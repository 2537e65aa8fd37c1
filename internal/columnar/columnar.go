// Package columnar turns the row types of package schemas into Parquet and Arrow files, and back.
package columnar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"path"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"github.com/drivel-go/drivel/internal/store"
)

// The formats, which are also the files' extensions.
const (
	Parquet = "parquet"
	Arrow   = "arrow"
)

// groupRows bounds the rows that a Parquet writer holds in memory.
const groupRows = 1 << 17

var quickZstd = &zstd.Codec{Level: zstd.SpeedFastest}

type writer[T any] interface {
	Write([]T) (int, error)
	Close() error
}

func newWriter[T any](w io.Writer, format string) (writer[T], error) {
	switch format {
	case Parquet:
		return parquet.NewGenericWriter[T](w, parquet.Compression(quickZstd), parquet.MaxRowsPerRowGroup(groupRows),
			// The plainest pages and strings, which every warehouse reads.
			parquet.DataPageVersion(1), parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain)), nil
	case Arrow:
		return newArrowWriter[T](w)
	}
	return nil, fmt.Errorf("table: unknown format %q", format)
}

// Write streams batches of rows to w as one file.
func Write[T any](w io.Writer, format string, batches iter.Seq2[[]T, error]) error {
	out, err := newWriter[T](w, format)
	if err != nil {
		return err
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

// PartName is the file of a table's nth part, within its run's folder.
func PartName(table string, n int, format string) string {
	return fmt.Sprintf("%s/part-%05d.%s", table, n, format)
}

// Read yields, in order, the rows of the parts of a run that match a glob. An error ends the sequence.
func Read[T any](ctx context.Context, run, pattern string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := readParts(ctx, run, pattern, func(row T) bool { return yield(row, nil) })
		if err != nil && !errors.Is(err, errStopped) {
			yield(*new(T), fmt.Errorf("table %s of %s: %w", path.Dir(pattern), run, err))
		}
	}
}

var errStopped = errors.New("stopped")

// Count gives the number of those rows, as the files state it. It reads none of a Parquet file's.
func Count(ctx context.Context, run, pattern string) (rows int64, _ error) {
	err := eachPart(ctx, run, pattern, func(r *io.SectionReader, isArrow bool) error {
		if isArrow {
			return readArrow(r, func(struct{}) bool { rows++; return true })
		}
		file, err := parquet.OpenFile(r, r.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		if err == nil {
			rows += file.NumRows()
		}
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("table %s of %s: %w", path.Dir(pattern), run, err)
	}
	return rows, nil
}

func readParts[T any](ctx context.Context, run, pattern string, use func(T) bool) error {
	return eachPart(ctx, run, pattern, func(r *io.SectionReader, isArrow bool) error {
		if isArrow {
			return readArrow(r, use)
		}
		return readParquet(r, use)
	})
}

func eachPart(ctx context.Context, run, pattern string, read func(r *io.SectionReader, isArrow bool) error) error {
	folder, err := store.At(run)
	if err != nil {
		return err
	}
	parts, err := folder.Glob(ctx, pattern)
	if err != nil {
		return err
	}
	if len(parts) == 0 {
		return errors.New("there is no such table")
	}
	for _, part := range parts {
		file, err := folder.Open(ctx, part.Name)
		if err != nil {
			return err
		}
		if err := errors.Join(read(file.SectionReader, path.Ext(part.Name) == "."+Arrow), file.Close()); err != nil {
			return err
		}
	}
	return nil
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
