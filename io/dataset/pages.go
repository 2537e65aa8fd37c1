package dataset

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// The Parquet reader allocates what a page's header claims, and then grows that to whatever the page unpacks to.
// So headers are held to the file's size, and pages to their headers.

var errPageSize = errors.New("a page is not of the size that its header gives")

// checkPages walks the headers of one column of a row group.
func checkPages(file *io.SectionReader, column format.ColumnMetaData, rows int64) error {
	start := column.DataPageOffset
	if column.DictionaryPageOffset != 0 {
		start = column.DictionaryPageOffset
	}
	left := min(column.TotalCompressedSize, file.Size()-start)
	var unpacked int64
	for left > 0 && rows > 0 {
		header, size, err := readPageHeader(io.NewSectionReader(file, start, left))
		if err != nil {
			return damaged(err)
		}
		size += int64(header.CompressedPageSize)
		values := int64(header.DataPageHeader.V.NumValues) + int64(header.DataPageHeaderV2.V.NumValues)
		entries := int64(header.DictionaryPageHeader.V.NumValues)
		unpacked += int64(header.UncompressedPageSize)
		switch {
		case min(int64(header.CompressedPageSize), int64(header.UncompressedPageSize), values, entries) < 0,
			size > left, values > rows, entries > 8*int64(header.UncompressedPageSize):
			return damaged(errPageSize)
		case expands(file.Size(), unpacked):
			return errExpands
		}
		start += size
		left -= size
		rows -= values
	}
	return nil
}

func readPageHeader(from io.Reader) (header format.PageHeader, size int64, _ error) {
	read := &counted{Reader: from}
	buffered := bufio.NewReaderSize(read, 512)
	err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffered)).Decode(&header)
	return header, read.n - int64(buffered.Buffered()), err
}

// A boundedCodec unpacks a page only into the room that its header asked for.
type boundedCodec struct {
	compress.Codec
	unpack func(room, packed []byte) ([]byte, error)
}

func (c boundedCodec) Decode(room, packed []byte) ([]byte, error) { return c.unpack(room, packed) }

var pageUnpacker, _ = zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)) // it cannot fail with this option

// boundedCodecs leave out LZ4, which cannot unpack to over 255 times its size.
var boundedCodecs = parquet.FileCompressionCodecs(
	boundedCodec{&parquet.Zstd, func(room, packed []byte) ([]byte, error) { return pageUnpacker.DecodeAll(packed, room[:0]) }},
	boundedCodec{&parquet.Snappy, func(room, packed []byte) ([]byte, error) {
		if size, err := snappy.DecodedLen(packed); err != nil || size > len(room) {
			return nil, errPageSize
		}
		return snappy.Decode(room, packed)
	}},
	boundedCodec{&parquet.Gzip, func(room, packed []byte) ([]byte, error) {
		contents, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return nil, err
		}
		return fill(room, contents)
	}},
	boundedCodec{&parquet.Brotli, func(room, packed []byte) ([]byte, error) {
		return fill(room, brotli.NewReader(bytes.NewReader(packed)))
	}},
)

func fill(room []byte, contents io.Reader) ([]byte, error) {
	filled := bytes.NewBuffer(room[:0])
	_, err := filled.ReadFrom(io.LimitReader(contents, int64(len(room))+1))
	if filled.Len() > len(room) {
		return nil, errPageSize
	}
	return filled.Bytes(), err
}
