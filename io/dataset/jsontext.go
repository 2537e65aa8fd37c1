package dataset

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/transform"

	"github.com/drivel-go/drivel/internal/fault"
)

// objectsIn yields the text of each object in a JSON file, as a record's one cell.
func objectsIn(r *bufio.Reader, head []byte, o Options) (iter.Seq2[record, error], error) {
	if mayBeOneObject(head) {
		whole, err := io.ReadAll(io.LimitReader(r, maxLine))
		if err != nil {
			return nil, damaged(err)
		}
		if rows := rowsOfTable(withNulls(string(whole)), o); rows != nil {
			return inMemory(rows), nil
		}
		r = bufio.NewReaderSize(io.MultiReader(bytes.NewReader(whole), r), headBytes)
	}
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	if bytes.HasPrefix(first, []byte("[")) || string(bytes.TrimSpace(first)) == "{" {
		return streamed(r), nil
	}
	return newLines(r, head).each(objectOn), nil
}

func inMemory(objects []string) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		for _, object := range objects {
			if !yield(record{cells: []string{object}}, nil) {
				return
			}
		}
	}
}

func objectOn(l line) (_ record, isRow bool) {
	if tooDeep(l.text) {
		return record{fault: tooNested}, true
	}
	text := l.text
	valid := gjson.Valid(text)
	if !valid {
		text = withNulls(text)
		valid = gjson.Valid(text)
	}
	if !valid || !gjson.Parse(text).IsObject() {
		return record{fault: fmt.Sprintf("line %d is not a JSON object", l.number)}, strings.TrimSpace(text) != ""
	}
	return record{cells: []string{text}}, true
}

// streamed reads an array of objects, or objects that each take several lines.
func streamed(r *bufio.Reader) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		head, _ := r.Peek(headBytes)
		inArray := bytes.HasPrefix(bytes.TrimSpace(head), []byte("["))
		bounded := &io.LimitedReader{R: transform.NewReader(r, new(asNulls)), N: 16 * maxRow}
		d := json.NewDecoder(bounded)
		var err error
		if inArray {
			_, err = d.Token()
		}
		for n := 1; err == nil && d.More(); n++ {
			var raw json.RawMessage
			if err = d.Decode(&raw); err != nil && strings.Contains(err.Error(), "max depth") {
				err = errors.New(tooNested)
			}
			if err != nil {
				break
			}
			one := record{cells: []string{string(raw)}}
			if bounded.N = 16 * maxRow; tooDeep(one.cells[0]) {
				one = record{fault: tooNested}
			} else if raw[0] != '{' {
				one = record{fault: fmt.Sprintf("item %d is not a JSON object", n)}
			}
			if !yield(one, nil) {
				return
			}
		}
		if err == nil && inArray {
			_, err = d.Token()
		}
		if _, more := d.Token(); err == nil && more != io.EOF {
			err = errors.New("something other than an object follows")
		}
		if bounded.N == 0 {
			yield(record{}, fault.Invalid("one JSON value in it is larger than 16 MiB; give one object a line"))
		} else if err != nil {
			yield(record{}, fault.Invalid("it is not JSON near byte %d: %w", d.InputOffset(), err))
		}
	}
}

// tooDeep comes before any parser, since those recurse.
func tooDeep(text string) bool {
	depth, inString := 0, false
	for i := 0; i < len(text) && depth <= maxNesting; i++ {
		switch c := text[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{', c == '[':
			depth++
		case c == '}', c == ']':
			depth--
		}
	}
	return depth > maxNesting
}
