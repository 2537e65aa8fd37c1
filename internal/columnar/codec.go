package columnar

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// A codec moves values of one Go type in and out of Arrow arrays.
type codec struct {
	kind     arrow.DataType
	nullable bool
	put      func(b array.Builder, v reflect.Value)
	get      func(a arrow.Array, i int, v reflect.Value)
}

// A column is a struct field, named by its parquet tag.
type column struct {
	codec
	name  string
	index []int
}

func columnsOf(t reflect.Type) (columns []column) {
	for _, f := range reflect.VisibleFields(t) {
		if !f.Anonymous {
			tags := strings.Split(f.Tag.Get("parquet"), ",")
			c := codecOf(f.Type)
			if slices.Contains(tags[1:], "optional") && !c.nullable {
				c = orNull(c)
			}
			columns = append(columns, column{c, tags[0], f.Index})
		}
	}
	return columns
}

func fieldsOf(columns []column) (fields []arrow.Field) {
	for _, c := range columns {
		fields = append(fields, arrow.Field{Name: c.name, Type: c.kind, Nullable: c.nullable})
	}
	return fields
}

func codecOf(t reflect.Type) codec {
	switch t.Kind() {
	case reflect.String:
		return scalar(arrow.BinaryTypes.String, reflect.Value.String, reflect.Value.SetString)
	case reflect.Int64:
		return scalar(arrow.PrimitiveTypes.Int64, reflect.Value.Int, reflect.Value.SetInt)
	case reflect.Float64:
		return scalar(arrow.PrimitiveTypes.Float64, reflect.Value.Float, reflect.Value.SetFloat)
	case reflect.Bool:
		return scalar(arrow.FixedWidthTypes.Boolean, reflect.Value.Bool, reflect.Value.SetBool)
	case reflect.Pointer:
		return orNull(pointer(codecOf(t.Elem())))
	case reflect.Slice:
		return orNull(list(codecOf(t.Elem())))
	case reflect.Struct:
		return record(columnsOf(t))
	case reflect.Map:
		return stringMap
	default:
		panic("columnar: no Arrow type for " + t.String())
	}
}

func scalar[V any](kind arrow.DataType, value func(reflect.Value) V, set func(reflect.Value, V)) codec {
	return codec{
		kind: kind,
		put:  func(b array.Builder, v reflect.Value) { b.(interface{ Append(V) }).Append(value(v)) },
		get:  func(a arrow.Array, i int, v reflect.Value) { set(v, a.(interface{ Value(int) V }).Value(i)) },
	}
}

// orNull writes the zero value as null, as Parquet does.
func orNull(c codec) codec {
	return codec{
		kind: c.kind, nullable: true,
		put: func(b array.Builder, v reflect.Value) {
			if v.IsZero() {
				b.AppendNull()
			} else {
				c.put(b, v)
			}
		},
		get: func(a arrow.Array, i int, v reflect.Value) {
			if a.IsValid(i) {
				c.get(a, i, v)
			}
		},
	}
}

func pointer(to codec) codec {
	return codec{
		kind: to.kind,
		put:  func(b array.Builder, v reflect.Value) { to.put(b, v.Elem()) },
		get: func(a arrow.Array, i int, v reflect.Value) {
			v.Set(reflect.New(v.Type().Elem()))
			to.get(a, i, v.Elem())
		},
	}
}

func list(of codec) codec {
	return codec{
		kind: arrow.ListOf(of.kind),
		put: func(b array.Builder, v reflect.Value) {
			l := b.(*array.ListBuilder)
			l.Append(true)
			for i := range v.Len() {
				of.put(l.ValueBuilder(), v.Index(i))
			}
		},
		get: func(a arrow.Array, i int, v reflect.Value) {
			l := a.(*array.List)
			from, to := l.ValueOffsets(i)
			v.Set(reflect.MakeSlice(v.Type(), int(to-from), int(to-from)))
			for j := range v.Len() {
				of.get(l.ListValues(), int(from)+j, v.Index(j))
			}
		},
	}
}

func record(columns []column) codec {
	return codec{
		kind: arrow.StructOf(fieldsOf(columns)...),
		put: func(b array.Builder, v reflect.Value) {
			s := b.(*array.StructBuilder)
			s.Append(true)
			for j, c := range columns {
				c.put(s.FieldBuilder(j), v.FieldByIndex(c.index))
			}
		},
		get: func(a arrow.Array, i int, v reflect.Value) {
			for j, c := range columns {
				c.get(a.(*array.Struct).Field(j), i, v.FieldByIndex(c.index))
			}
		},
	}
}

var stringMap = codec{
	kind: arrow.MapOf(arrow.BinaryTypes.String, arrow.BinaryTypes.String),
	put: func(b array.Builder, v reflect.Value) {
		m, values := b.(*array.MapBuilder), v.Interface().(map[string]string)
		m.Append(true)
		for _, key := range slices.Sorted(maps.Keys(values)) {
			m.KeyBuilder().(*array.StringBuilder).Append(key)
			m.ItemBuilder().(*array.StringBuilder).Append(values[key])
		}
	},
	get: func(a arrow.Array, i int, v reflect.Value) {
		m, values := a.(*array.Map), map[string]string{}
		from, to := m.ValueOffsets(i)
		for j := int(from); j < int(to); j++ {
			values[m.Keys().ValueStr(j)] = m.Items().ValueStr(j)
		}
		v.Set(reflect.ValueOf(values))
	},
}
