// Package table writes and reads tables of the row types in package schemas, as
// Parquet or as Arrow files.
package table

import (
	"context"
	"io"
	"iter"

	"github.com/drivel-go/drivel/internal/columnar"
)

// A Format is a file format, and its extension.
type Format string

// The formats.
const (
	Parquet Format = columnar.Parquet
	Arrow   Format = columnar.Arrow
)

// Write streams batches of rows to w as one file.
func Write[T any](w io.Writer, format Format, batches iter.Seq2[[]T, error]) (err error) {
	return columnar.Write(w, string(format), batches)
}

// Read yields the rows of the named table of a run, in order. An error ends the sequence.
func Read[T any](ctx context.Context, run, name string) iter.Seq2[T, error] {
	return columnar.Read[T](ctx, run, name+"/part-*")
}

// ReadPart is Read for one part, as the run's manifest names it.
func ReadPart[T any](ctx context.Context, run, part string) iter.Seq2[T, error] {
	return columnar.Read[T](ctx, run, part)
}
