package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// mayBeOneObject reports whether nothing in the head of a file follows its first object.
func mayBeOneObject(head []byte) bool {
	text := strings.TrimSpace(string(head))
	if !strings.HasPrefix(text, "{") {
		return false
	}
	d := json.NewDecoder(strings.NewReader(withNulls(text)))
	err := d.Decode(new(json.RawMessage))
	return err == nil && !d.More() || errors.Is(err, io.ErrUnexpectedEOF) && len(head) == headBytes
}

// rowsOfTable gives an object for each row of a whole table in one JSON object, as pandas
// writes in every orient but records and values. It is nil if the object is no such table.
func rowsOfTable(text string, o Options) []string {
	if tooDeep(text) || !gjson.Valid(text) {
		return nil
	}
	table := gjson.Parse(text)
	keys, values := entriesOf(table)
	data := table.Get("data")
	switch {
	case len(keys) == 0:
		return nil
	case data.IsArray() && table.Get("schema.fields").IsArray(): // orient="table"
		return rawAll(data.Array())
	case data.IsArray() && table.Get("columns").IsArray(): // orient="split"
		return rowsOfSplit(table.Get("columns").Array(), data.Array())
	case !areAlike(values):
		return nil
	case values[0].IsArray(): // a list for each column
		return rowsOfColumns(keys, values)
	}
	inner, _ := entriesOf(values[0])
	switch {
	case slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(o.TextColumn, key+".") }):
		return nil // the flag names a nested field of one row
	case o.namesText(inner) && len(keys) > 1, areNumbers(keys) && !areNumbers(inner): // orient="index"
		return rawAll(values)
	case areNumbers(inner), o.namesText(keys) && !o.namesText(inner): // orient="columns"
		return rowsOfColumns(keys, values)
	}
	return nil
}

// entriesOf gives an array's items no keys.
func entriesOf(container gjson.Result) (keys []string, values []gjson.Result) {
	container.ForEach(func(key, value gjson.Result) bool {
		if container.IsObject() {
			keys = append(keys, key.Str)
		}
		values = append(values, value)
		return true
	})
	return keys, values
}

// areAlike is true of objects with the same keys, and of equally long lists that hold no objects.
func areAlike(containers []gjson.Result) bool {
	firstKeys, firstValues := entriesOf(containers[0])
	for _, c := range containers {
		keys, values := entriesOf(c)
		listsObjects := c.IsArray() && slices.ContainsFunc(values, gjson.Result.IsObject)
		if c.Type != gjson.JSON || listsObjects || len(values) == 0 || len(values) != len(firstValues) || !slices.Equal(keys, firstKeys) {
			return false
		}
	}
	return true
}

func areNumbers(keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool {
		_, err := strconv.ParseInt(key, 10, 64)
		return err != nil
	})
}

func rawAll(values []gjson.Result) (raw []string) {
	for _, v := range values {
		raw = append(raw, v.Raw)
	}
	return raw
}

func rowsOfSplit(names, rows []gjson.Result) (objects []string) {
	for _, row := range rows {
		var object []byte
		cells := row.Array()
		for i := range min(len(names), len(cells)) {
			object = appendField(object, names[i].String(), cells[i])
		}
		objects = append(objects, "{"+string(object)+"}")
	}
	return objects
}

func rowsOfColumns(names []string, columns []gjson.Result) (objects []string) {
	var rows [][]byte
	for i, column := range columns {
		_, cells := entriesOf(column)
		if rows == nil {
			rows = make([][]byte, len(cells))
		}
		for row, cell := range cells {
			rows[row] = appendField(rows[row], names[i], cell)
		}
	}
	for _, row := range rows {
		objects = append(objects, "{"+string(row)+"}")
	}
	return objects
}

func appendField(fields []byte, name string, value gjson.Result) []byte {
	if len(fields) > 0 {
		fields = append(fields, ',')
	}
	fields = gjson.AppendJSONString(fields, fmt.Sprintf("%.*s", maxName+1, name))
	return append(append(fields, ':'), value.Raw...)
}
