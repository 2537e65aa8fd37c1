package dataset

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/drivel-go/drivel/internal/fault"
)

// A source is an open file of any format.
type source interface {
	columns() []string
	// records can be called once. Each record has the wanted columns' cells, and
	// an empty one for a column of -1 or a null.
	records(wanted []int) iter.Seq2[record, error]
}

type record struct {
	cells []string
	fault string
}

// headBytes is how much of a text file is looked at to find its layout.
const headBytes = 1 << 18

var (
	formats     = []string{"csv", "tsv", "jsonl", "lines", "parquet", "arrow"}
	byExtension = map[string]string{
		".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl",
		".parquet": "parquet", ".pq": "parquet", ".arrow": "arrow", ".arrows": "arrow", ".feather": "arrow", ".ipc": "arrow",
	}
	errNoRows = errors.New("it is empty")
)

func damaged(err error) error { return fault.Invalid("it is damaged or cut short: %w", err) }

func begins(r *bufio.Reader, magic string) bool {
	head, _ := r.Peek(len(magic))
	return string(head) == magic
}

func decode(file *io.SectionReader, split Split, o Options, use func(source) error) error {
	r := bufio.NewReader(file)
	switch {
	case begins(r, "\x1f\x8b"):
		inner, err := gzip.NewReader(r)
		if err != nil {
			return damaged(err)
		}
		r, file = bufio.NewReader(inner), nil
	case begins(r, "\x28\xb5\x2f\xfd"):
		inner, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return damaged(err)
		}
		defer inner.Close()
		r, file = bufio.NewReader(inner), nil
	}
	format := cmp.Or(o.Format, byExtension[extension(split.File)])
	switch _, err := r.Peek(1); {
	case err == io.EOF:
		return errNoRows
	case begins(r, "PK\x03\x04"), begins(r, "\xd0\xcf\x11\xe0"):
		return fault.Invalid("it is a workbook or a zip archive; save or unpack it as CSV")
	case begins(r, "ARROW1"):
		return seekable(file, r, func(f *io.SectionReader) error { return decodeArrowFile(f, use) })
	case begins(r, "\xff\xff\xff\xff"), format == "arrow":
		return decodeArrowStream(r, use)
	case begins(r, "PAR1\x15"), format == "parquet":
		return seekable(file, r, func(f *io.SectionReader) error { return decodeParquet(f, split, use) })
	}
	return decodeText(r, format, o, use)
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

func decodeText(raw io.Reader, format string, o Options, use func(source) error) error {
	charset, _ := htmlindex.Get(o.Encoding)
	if charset == nil || charset == unicode.UTF8 {
		charset = encoding.Nop // so that a bad byte is reported, not replaced
	}
	r := bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(charset.NewDecoder())), headBytes)
	head, err := r.Peek(headBytes)
	if err != nil && err != io.EOF {
		return damaged(err)
	}
	content := bytes.TrimSpace(head)
	switch {
	case len(content) == 0 && err == io.EOF:
		return errNoRows
	case bytes.Count(head, []byte{0}) > len(head)/16+1:
		return fault.Invalid("it is not text; if it is UTF-16, give --encoding utf-16le")
	case format == "jsonl", format == "" && bytes.HasPrefix(content, []byte(`{"`)):
		return decodeJSON(r, head, use)
	case format == "lines":
		return use(plainLines{newLines(r, head)})
	}
	l := sniff(head, format, o)
	if format == "" && !o.NoHeader && (!l.named || l.delimiter == "") {
		return use(plainLines{newLines(r, head)})
	}
	s, err := newDelimited(newLines(r, head), l)
	if err != nil {
		return err
	}
	return use(s)
}
