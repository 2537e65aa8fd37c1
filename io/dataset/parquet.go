package dataset

import (
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"
)

// splitRows is the size below which row groups are read together.
const splitRows = 100_000

// To reach a row, the list of all row groups is read, and so are the rows before it in its group. Beyond these, that is too slow and rows have no places.
const (
	seekRows   = 10_000
	seekGroups = 1000
)

type parquetFile struct {
	contents *io.SectionReader
	file     *parquet.File
	groups   []parquet.RowGroup
	// first is the number of the first of groups in the file.
	first int
	// start is the number of the first row to give, among those of groups.
	start  int64
	names  []string
	leaves []parquet.LeafColumn
}

func decodeParquet(r *io.SectionReader, split Split, use func(source) error) error {
	file, err := parquet.OpenFile(r, r.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), boundedCodecs)
	if err != nil {
		return damaged(err)
	}
	var unpacked int64
	for _, group := range file.Metadata().RowGroups {
		for _, c := range group.Columns {
			unpacked += c.MetaData.TotalUncompressedSize
		}
	}
	// A row of nulls, or of one repeated value, takes almost no room.
	if expands(r.Size(), max(unpacked, file.NumRows())) {
		return errExpands
	}
	if err := checkColumns(len(file.Schema().Columns())); err != nil {
		return err
	}
	p := &parquetFile{contents: r, file: file, first: int(split.From), groups: file.RowGroups()}
	if split.To > 0 {
		p.groups = p.groups[split.From:split.To]
	}
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		isPlainList := leaf.MaxRepetitionLevel == 1 && len(path) == 3 && path[1] == "list"
		if isPlainList {
			path = path[:1]
		}
		if leaf.MaxRepetitionLevel == 0 || isPlainList {
			p.names = append(p.names, strings.Join(path, "."))
			p.leaves = append(p.leaves, leaf)
		}
	}
	return use(p)
}

func splitsOf(s source, whole Split) []Split {
	p, ok := s.(*parquetFile)
	if !ok {
		return []Split{whole}
	}
	var splits []Split
	var rows int64
	for i, group := range p.groups {
		rows += group.NumRows()
		if rows >= splitRows || i == len(p.groups)-1 {
			whole.From = whole.To
			whole.To = int64(i + 1)
			rows = 0
			splits = append(splits, whole)
		}
	}
	return splits
}

func (p *parquetFile) columns() []string { return p.names }

func (p *parquetFile) isList(column string) bool {
	i := slices.Index(p.names, column)
	return i >= 0 && p.leaves[i].MaxRepetitionLevel > 0
}

func (p *parquetFile) features() string {
	value, _ := p.file.Lookup(featuresKey)
	return value
}

func (p *parquetFile) records(wanted []int) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		var before int64
		for i, group := range p.groups {
			first := before
			before += group.NumRows()
			if before <= p.start {
				continue
			}
			if err := p.checkGroup(p.file.Metadata().RowGroups[p.first+i], wanted); err != nil {
				yield(record{}, err)
				return
			}
			if !p.readGroup(group, first, wanted, yield) {
				return
			}
		}
	}
}

// A row's place is 1 more than its number among those of groups.
func (p *parquetFile) seek(place int64) bool {
	p.start = place - 1
	return true
}

func (p *parquetFile) checkGroup(group format.RowGroup, wanted []int) error {
	for _, column := range wanted {
		if column < 0 {
			continue
		}
		stored, values := group.Columns[p.leaves[column].ColumnIndex].MetaData, group.NumRows
		if p.leaves[column].MaxRepetitionLevel > 0 {
			values = stored.NumValues
		}
		if expands(p.contents.Size(), values) {
			return errExpands
		}
		if err := checkPages(p.contents, stored, values); err != nil {
			return err
		}
	}
	return nil
}

// readGroup takes the number of its first row.
func (p *parquetFile) readGroup(group parquet.RowGroup, first int64, wanted []int, yield func(record, error) bool) bool {
	cursors := make([]*cursor, len(wanted))
	for i, column := range wanted {
		if column >= 0 {
			leaf := p.leaves[column]
			values := parquet.NewColumnChunkValueReader(group.ColumnChunks()[leaf.ColumnIndex])
			defer values.Close()
			cursors[i] = &cursor{values: values, leaf: leaf}
		}
	}
	for number := first; number < first+group.NumRows(); number++ {
		r := record{cells: make([]string, len(wanted))}
		if group.NumRows() <= seekRows && len(p.file.RowGroups()) <= seekGroups {
			r.place = number + 1
		}
		for i, c := range cursors {
			if c == nil {
				continue
			}
			var err error
			if r.cells[i], err = c.next(); err != nil {
				yield(record{}, damaged(err))
				return false
			}
		}
		if number >= p.start && !yield(r, nil) {
			return false
		}
	}
	return true
}

// A cursor walks down one column.
type cursor struct {
	values parquet.ValueReader
	leaf   parquet.LeafColumn
	buffer [256]parquet.Value
	ready  []parquet.Value
}

// peek gives io.EOF after the last value.
func (c *cursor) peek() (parquet.Value, error) {
	for len(c.ready) == 0 {
		n, err := c.values.ReadValues(c.buffer[:])
		c.ready = c.buffer[:n]
		lastValues := n > 0 && errors.Is(err, io.EOF)
		if err != nil && !lastValues {
			return parquet.Value{}, err
		}
	}
	return c.ready[0], nil
}

func (c *cursor) next() (string, error) {
	v, err := c.peek()
	if err != nil {
		return "", err
	}
	c.ready = c.ready[1:]
	if c.leaf.MaxRepetitionLevel == 0 {
		return cellText(v, c.leaf.Node.Type()), nil
	}
	return c.list(v)
}

// list reads on from the first value of one, whose definition level says whether it is null or empty.
func (c *cursor) list(first parquet.Value) (string, error) {
	ofAnItem := c.leaf.MaxDefinitionLevel
	if c.leaf.Node.Optional() {
		ofAnItem--
	}
	switch level := first.DefinitionLevel(); {
	case level < ofAnItem-1:
		return "", nil
	case level < ofAnItem:
		return listCell(nil), nil
	}
	items := []string{cellText(first, c.leaf.Node.Type())}
	for {
		v, err := c.peek()
		switch {
		case errors.Is(err, io.EOF), err == nil && v.RepetitionLevel() == 0:
			return listCell(items), nil
		case err != nil:
			return "", err
		case len(items) == mostItems:
			return "", errExpands
		}
		c.ready = c.ready[1:]
		items = append(items, cellText(v, c.leaf.Node.Type()))
	}
}

func cellText(v parquet.Value, kind parquet.Type) string {
	if v.IsNull() {
		return ""
	}
	if logical := kind.LogicalType(); logical != nil {
		switch l := logical.Value.(type) {
		case *format.IntType:
			if !l.IsSigned && v.Kind() == parquet.Int64 {
				return strconv.FormatUint(v.Uint64(), 10)
			}
			if !l.IsSigned {
				return strconv.FormatUint(uint64(v.Uint32()), 10)
			}
		case *format.Float16Type:
			return strconv.FormatFloat(float64(float16.Frombits(binary.LittleEndian.Uint16(v.ByteArray())).Float32()), 'f', -1, 32)
		case *format.UUIDType:
			return uuid.UUID(v.ByteArray()).String()
		case *format.DecimalType:
			return decimalText(v, int(l.Scale))
		case *format.DateType:
			return time.Unix(int64(v.Int32())*86400, 0).UTC().Format(time.DateOnly)
		case *format.TimestampType:
			perSecond := int64(time.Second / l.Unit.Value.Duration())
			return timeText(time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond)))
		}
	}
	switch v.Kind() {
	case parquet.Float:
		return strconv.FormatFloat(float64(v.Float()), 'f', -1, 32)
	case parquet.Double:
		return strconv.FormatFloat(v.Double(), 'f', -1, 64)
	case parquet.Int96: // Spark's timestamps: nanoseconds, then the Julian day
		const unixDay = 2440588
		parts := v.Int96()
		return timeText(time.Unix((int64(parts[2])-unixDay)*86400, int64(parts[1])<<32|int64(parts[0])))
	default:
		return v.String()
	}
}

func timeText(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

func decimalText(v parquet.Value, scale int) string {
	n := big.NewInt(v.Int64())
	switch data := v.Bytes(); {
	case v.Kind() == parquet.Int32:
		n.SetInt64(int64(v.Int32()))
	case v.Kind() != parquet.Int64:
		n.SetBytes(data)
		if negative := len(data) > 0 && data[0] >= 0x80; negative {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
		}
	}
	scale = min(max(scale, 0), 76)
	return new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
}
