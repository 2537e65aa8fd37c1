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
	if err == nil {
		return !d.More()
	}
	return errors.Is(err, io.ErrUnexpectedEOF) && len(head) == headBytes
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
	case len(keys) == 0, !table.IsObject():
		return nil
	case data.IsArray() && table.Get("schema.fields").IsArray(): // orient="table"
		return rawAll(data.Array())
	case data.IsArray() && table.Get("columns").IsArray(): // orient="split"
		return rowsOfSplit(table.Get("columns").Array(), data.Array())
	case areEqualLists(values): // a list for each column
		return rowsOfColumns(keys, values)
	case slices.ContainsFunc(values, func(v gjson.Result) bool { return !v.IsObject() }):
		return nil
	}
	inner, _ := entriesOf(values[0])
	alike := !slices.ContainsFunc(values, func(v gjson.Result) bool {
		own, _ := entriesOf(v)
		return !slices.Equal(own, inner)
	})
	namesRows := len(keys) > 1 && len(labelCandidates(keys)) == 0
	switch {
	case slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(o.TextColumn, key+".") }):
		return nil // the flag names a nested field of one row
	case alike && o.namesText(inner) && namesRows, areNumbers(keys) && !areNumbers(inner): // orient="index"
		return rawAll(values)
	case areNumbers(inner), alike && o.namesText(keys) && !o.namesText(inner): // orient="columns"
		return rowsOfColumns(keys, values)
	}
	return nil
}

// entriesOf gives an array's items their places as keys.
func entriesOf(container gjson.Result) (keys []string, values []gjson.Result) {
	container.ForEach(func(key, value gjson.Result) bool {
		keys = append(keys, key.String())
		values = append(values, value)
		return true
	})
	return keys, values
}

// areEqualLists is true of lists of one length that hold no objects.
func areEqualLists(values []gjson.Result) bool {
	length := len(values[0].Array())
	return !slices.ContainsFunc(values, func(list gjson.Result) bool {
		items := list.Array()
		return !list.IsArray() || len(items) != length || slices.ContainsFunc(items, gjson.Result.IsObject)
	})
}

func areNumbers(keys []string) bool {
	return len(keys) > 0 && !slices.ContainsFunc(keys, func(key string) bool {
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

// rowsOfColumns joins the columns' cells by their keys, in the order in which those first appear.
func rowsOfColumns(names []string, columns []gjson.Result) (objects []string) {
	var rows [][]byte
	places := map[string]int{}
	for i, column := range columns {
		keys, cells := entriesOf(column)
		for n, key := range keys {
			if _, seen := places[key]; !seen {
				places[key] = len(rows)
				rows = append(rows, nil)
			}
			rows[places[key]] = appendField(rows[places[key]], names[i], cells[n])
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
