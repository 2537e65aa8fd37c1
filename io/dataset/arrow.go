package dataset

import (
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

// batches reads Arrow's file and stream formats.
type batches struct {
	schema *arrow.Schema
	read   func() (arrow.RecordBatch, error)
	names  []string
	lists  map[string]bool
	paths  [][]int // the way to each column through nested structs
}

func decodeArrowFile(r *io.SectionReader, use func(source) error) error {
	file, err := ipc.NewFileReader(r, ipc.WithAllocator(&allowance{size: r.Size()}))
	if err != nil {
		return damaged(err)
	}
	defer file.Close()
	return use(newBatches(file.Schema(), file.Read))
}

func decodeArrowStream(r io.Reader, most *allowance, use func(source) error) error {
	stream, err := ipc.NewReader(r, ipc.WithAllocator(most))
	if err != nil {
		return damaged(err)
	}
	defer stream.Release()
	return use(newBatches(stream.Schema(), stream.Read))
}

func newBatches(schema *arrow.Schema, read func() (arrow.RecordBatch, error)) *batches {
	b := &batches{schema: schema, read: read, lists: map[string]bool{}}
	b.addFields(schema.Fields(), "", nil)
	return b
}

func (b *batches) addFields(fields []arrow.Field, prefix string, path []int) {
	for i, f := range fields {
		path := append(slices.Clip(path), i)
		if inner, ok := f.Type.(*arrow.StructType); ok {
			b.addFields(inner.Fields(), prefix+f.Name+".", path)
		} else if !arrow.IsNested(f.Type.ID()) || isPlainList(f.Type) {
			b.lists[prefix+f.Name] = isPlainList(f.Type)
			b.names = append(b.names, prefix+f.Name)
			b.paths = append(b.paths, path)
		}
	}
}

func (b *batches) columns() []string { return b.names }

func (b *batches) isList(column string) bool { return b.lists[column] }

// isPlainList is true of a list of values that are not nested themselves.
func isPlainList(t arrow.DataType) bool {
	list, ok := t.(arrow.ListLikeType)
	return ok && !arrow.IsNested(list.Elem().ID())
}

func (b *batches) features() string {
	value, _ := b.schema.Metadata().GetValue(featuresKey)
	return value
}

func (b *batches) records(wanted []int) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		for {
			batch, err := b.read()
			if err != nil {
				if err != io.EOF {
					yield(record{}, damaged(err))
				}
				return
			}
			for row := range int(batch.NumRows()) {
				r := record{cells: make([]string, len(wanted))}
				for i, column := range wanted {
					if column >= 0 {
						r.cells[i] = arrowText(batch.Column(b.paths[column][0]), b.paths[column][1:], row)
					}
				}
				if !yield(r, nil) {
					return
				}
			}
		}
	}
}

func arrowText(column arrow.Array, path []int, row int) string {
	if column.IsNull(row) || column.DataType().ID() == arrow.NULL {
		return ""
	}
	switch c := column.(type) {
	case *array.Struct:
		return arrowText(c.Field(path[0]), path[1:], row)
	case array.ListLike:
		var items []string
		start, end := c.ValueOffsets(row)
		for i := start; i < min(end, start+mostItems); i++ {
			items = append(items, arrowText(c.ListValues(), nil, int(i)))
		}
		return listCell(items)
	case *array.Dictionary:
		return arrowText(c.Dictionary(), nil, c.GetValueIndex(row))
	case *array.Float32:
		return strconv.FormatFloat(float64(c.Value(row)), 'f', -1, 32)
	case *array.Float64:
		return strconv.FormatFloat(c.Value(row), 'f', -1, 64)
	case *array.Decimal32:
		return c.Value(row).ToString(c.DataType().(arrow.DecimalType).GetScale())
	case *array.Decimal64:
		return c.Value(row).ToString(c.DataType().(arrow.DecimalType).GetScale())
	case *array.Decimal128:
		return c.Value(row).ToString(c.DataType().(arrow.DecimalType).GetScale())
	case *array.Timestamp:
		return timeText(c.Value(row).ToTime(c.DataType().(*arrow.TimestampType).Unit))
	case interface{ Value(int) []byte }:
		return string(c.Value(row))
	}
	// A copy, so that one kept row does not hold its whole batch in memory.
	return strings.Clone(column.ValueStr(row))
}
