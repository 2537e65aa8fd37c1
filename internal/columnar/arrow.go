package columnar

import (
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

type arrowWriter[T any] struct {
	file    *ipc.FileWriter
	builder *array.RecordBuilder
	columns []column
}

func newArrowWriter[T any](w io.Writer) (*arrowWriter[T], error) {
	columns := columnsOf(reflect.TypeFor[T]())
	schema := arrow.NewSchema(fieldsOf(columns), nil)
	file, err := ipc.NewFileWriter(&position{Writer: w}, ipc.WithSchema(schema))
	return &arrowWriter[T]{file, array.NewRecordBuilder(memory.DefaultAllocator, schema), columns}, err
}

func (w *arrowWriter[T]) Write(rows []T) (int, error) {
	if len(rows) == 0 {
		return 0, nil
	}
	for i := range rows {
		row := reflect.ValueOf(&rows[i]).Elem()
		for j, c := range w.columns {
			c.put(w.builder.Field(j), row.FieldByIndex(c.index))
		}
	}
	batch := w.builder.NewRecordBatch()
	defer batch.Release()
	return len(rows), w.file.Write(batch)
}

func (w *arrowWriter[T]) Close() error {
	w.builder.Release()
	return w.file.Close()
}

// position lets Arrow's writer ask where it is, which is all that it seeks for.
type position struct {
	io.Writer
	at int64
}

func (p *position) Write(data []byte) (int, error) {
	n, err := p.Writer.Write(data)
	p.at += int64(n)
	return n, err
}

func (p *position) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return p.at, nil
}

func readArrow[T any](r *io.SectionReader, use func(T) bool) error {
	file, err := ipc.NewFileReader(r)
	if err != nil {
		return err
	}
	defer file.Close()
	// As with Parquet, a column that the file lacks is left at its zero value.
	places := map[int]column{}
	for _, c := range columnsOf(reflect.TypeFor[T]()) {
		for _, i := range file.Schema().FieldIndices(c.name) {
			if found := file.Schema().Field(i).Type; !arrow.TypeEqual(found, c.kind) {
				return fmt.Errorf("column %s is %s, not %s", c.name, found, c.kind)
			}
			places[i] = c
		}
	}
	for n := range file.NumRecords() {
		batch, err := file.RecordBatch(n)
		if err != nil {
			return err
		}
		for i := range int(batch.NumRows()) {
			var row T
			for place, c := range places {
				c.get(batch.Column(place), i, reflect.ValueOf(&row).Elem().FieldByIndex(c.index))
			}
			if !use(row) {
				return errStopped
			}
		}
	}
	return nil
}
