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
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/drivel-go/drivel/internal/fault"
)

// objects reads JSON Lines, or one array of objects. A nested field is the column "outer.inner".
type objects struct {
	names []string
	lists map[string]bool          // fields whose first value is an array
	all   iter.Seq2[record, error] // each object's text as one cell
}

func decodeJSON(r *bufio.Reader, head []byte, use func(source) error) error {
	read := func(r *bufio.Reader) iter.Seq2[record, error] { return newLines(r, head).each(objectOn) }
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	if bytes.HasPrefix(first, []byte("[")) || string(bytes.TrimSpace(first)) == "{" {
		read = streamed
	}
	o := &objects{lists: map[string]bool{}}
	next, stop := iter.Pull2(read(r))
	defer stop()
	// The columns are the fields of the first objects.
	var early []record
	listed := map[string]bool{}
	for size := 0; len(early) < 1000 && size < 4*maxRow; {
		one, err, ok := next()
		if err != nil {
			return err
		} else if !ok {
			break
		}
		if early = append(early, one); one.fault == "" {
			size += len(one.cells[0])
			flatten(gjson.Parse(one.cells[0]), "", func(name string, value gjson.Result) {
				if !listed[name] && len(o.names) <= maxColumns {
					o.names, listed[name], o.lists[name] = append(o.names, name), true, value.IsArray()
				}
			})
		}
	}
	switch {
	case len(early) == 0:
		return errNoRows
	case len(o.names) == 0 && early[0].fault == tooNested:
		return fault.Invalid("%s", tooNested)
	case len(o.names) == 0 && early[0].fault != "":
		return fault.Invalid(`it holds no JSON objects; give one such as {"text": …} on each line, or an array of such objects`)
	}
	o.all = func(yield func(record, error) bool) {
		for _, one := range early {
			if !yield(one, nil) {
				return
			}
		}
		for one, err, ok := next(); ok; one, err, ok = next() {
			if !yield(one, err) {
				return
			}
		}
	}
	return use(o)
}

func objectOn(l line) (_ record, isRow bool) {
	if tooDeep(l.text) {
		return record{fault: tooNested}, true
	} else if !gjson.Valid(l.text) || !gjson.Parse(l.text).IsObject() {
		return record{fault: fmt.Sprintf("line %d is not a JSON object", l.number)}, strings.TrimSpace(l.text) != ""
	}
	return record{cells: []string{l.text}}, true
}

// streamed reads an array of objects, or objects that each take several lines.
func streamed(r *bufio.Reader) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		head, _ := r.Peek(headBytes)
		inArray := bytes.HasPrefix(bytes.TrimSpace(head), []byte("["))
		bounded := &io.LimitedReader{R: r, N: 16 * maxRow}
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

// expect adds columns that the file's first objects lack, since writers of JSON leave out nulls.
func (o *objects) expect(names []string) {
	for _, name := range names {
		if name != "" && len(matching(o.names, name)) == 0 {
			o.names = append(o.names, name)
		}
	}
}

func flatten(object gjson.Result, prefix string, field func(name string, value gjson.Result)) {
	object.ForEach(func(key, value gjson.Result) bool {
		switch {
		case len(prefix)+len(key.Str) > maxName:
		case value.IsObject():
			flatten(value, prefix+key.Str+".", field)
		default:
			field(prefix+key.Str, value)
		}
		return true
	})
}

func (o *objects) columns() []string { return o.names }

func (o *objects) records(wanted []int) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		for r, err := range o.all {
			if err == nil && r.fault == "" {
				r = o.pick(r.cells[0], wanted)
			}
			if !yield(r, err) {
				return
			}
		}
	}
}

func (o *objects) pick(object string, wanted []int) record {
	if !utf8.ValidString(object) {
		return record{fault: notUTF8}
	}
	r := record{cells: make([]string, len(wanted))}
	flatten(gjson.Parse(object), "", func(name string, value gjson.Result) {
		for i, column := range wanted {
			switch {
			case column < 0 || o.names[column] != name:
			case value.IsArray() && i <= contextCell:
				r.fault = fmt.Sprintf("its field %q is a list, not a text", name)
			case value.Type == gjson.String || value.Type == gjson.Null:
				r.cells[i] = value.Str
			default:
				r.cells[i] = value.Raw // so that a 64-bit id stays exact
			}
		}
	})
	return r
}
