package dataset

import (
	"bytes"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/drivel-go/drivel/internal/fixture"
)

// lyingParquet has one page, whose header has been changed. The footer still tells of an honest one.
func lyingParquet(t *testing.T, codec compress.Codec, lie func(*format.PageHeader)) string {
	t.Helper()
	type row struct {
		Text string `parquet:"text"`
	}
	var honest bytes.Buffer
	fixture.Must(t, parquet.Write(&honest, []row{{strings.Repeat("a fine film ", 20_000)}},
		parquet.Compression(codec), parquet.DataPageVersion(1), parquet.DataPageStatistics(true)))
	const start = len("PAR1")
	data := honest.Bytes()
	header, size, err := readPageHeader(bytes.NewReader(data[start:]))
	fixture.Must(t, err)
	lie(&header)
	// The statistics give way, so that the header keeps its length.
	for {
		changed, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
		fixture.Must(t, err)
		statistics := &header.DataPageHeader.V.Statistics
		if len(changed) == int(size) {
			copy(data[start:], changed)
			return string(data)
		}
		statistics.MaxValue = make([]byte, len(statistics.MaxValue)+int(size)-len(changed))
	}
}

func TestAPageThatLiesAboutItsSizeIsRefused(t *testing.T) {
	for _, codec := range []compress.Codec{&parquet.Zstd, &parquet.Gzip, &parquet.Snappy, &parquet.Brotli} {
		if rows, err := readText(t, "a.parquet", lyingParquet(t, codec, func(*format.PageHeader) {}), Options{}); len(rows) != 1 || err != nil {
			t.Fatalf("%s: an honest page gives %d rows and %v", codec, len(rows), err)
		}
		for _, c := range []struct {
			lie  func(*format.PageHeader)
			want string
		}{
			{func(h *format.PageHeader) { h.UncompressedPageSize = 1<<31 - 1 }, "200 times its size"},
			{func(h *format.PageHeader) { h.UncompressedPageSize = 100 }, "damaged"},
			{func(h *format.PageHeader) { h.CompressedPageSize = 1<<31 - 1 }, errPageSize.Error()},
			{func(h *format.PageHeader) { h.DataPageHeader.V.NumValues = 1<<31 - 1 }, errPageSize.Error()},
		} {
			_, err := readText(t, "a.parquet", lyingParquet(t, codec, c.lie), Options{})
			fixture.Invalid(t, err, c.want)
		}
	}
}
