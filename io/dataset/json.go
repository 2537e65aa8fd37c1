package dataset

import (
	"cmp"
	"fmt"
	"iter"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/drivel-go/drivel/internal/fault"
)

// objects reads JSON that has an object for each row. A nested field is the column "outer.inner".
type objects struct {
	names       []string
	lists       map[string]bool          // fields whose first value is an array
	all         iter.Seq2[record, error] // each object's text as one cell
	derivations []derivation
	// lines are nil unless each object has one.
	lines *lines
	// goesOn says that there may be more objects than those that gave the names.
	goesOn bool
	// watchesForLabels warns of a label column that appears too late to have been chosen.
	watchesForLabels bool
}

// The columns are the fields of the first objects, up to this many or this size.
const (
	earlyObjects = 1000
	earlyBytes   = 4 * maxRow
)

func decodeJSON(r textStream, head []byte, options Options, use func(source) error) error {
	texts, lines, err := objectsIn(r, head, options)
	if err != nil {
		return err
	}
	next, stop := iter.Pull2(texts)
	defer stop()
	o := &objects{lists: map[string]bool{}, lines: lines, goesOn: true}
	var early []record
	var parsed []gjson.Result
	for size := 0; len(early) < earlyObjects && size < earlyBytes; {
		one, err, ok := next()
		if err != nil {
			return err
		}
		if !ok {
			o.goesOn = false
			break
		}
		early = append(early, one)
		if one.fault == "" {
			size += len(one.cells[0])
			parsed = append(parsed, gjson.Parse(one.cells[0]))
		}
	}
	o.learnColumns(parsed)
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
		if lines != nil {
			lines.each(objectOn)(yield) // which is quicker than pulling them
			return
		}
		for one, err, ok := next(); ok; one, err, ok = next() {
			if !yield(one, err) {
				return
			}
		}
	}
	return use(o)
}

func (o *objects) seek(place int64) bool {
	if o.lines == nil {
		return false
	}
	o.all = o.lines.each(objectOn)
	return o.lines.seek(place)
}

func (o *objects) learnColumns(early []gjson.Result) {
	o.derivations = derivationsFor(early)
	for _, object := range early {
		o.fields(object.Raw, func(name string, value gjson.Result) {
			if _, known := o.lists[name]; !known && len(o.names) <= maxColumns {
				o.names = append(o.names, name)
				o.lists[name] = value.IsArray() && name != userMessage
			}
		})
	}
}

// fields gives an object's own fields, and then those derived from them.
func (o *objects) fields(object string, field func(name string, value gjson.Result)) (labelWarning string) {
	parsed := gjson.Parse(object)
	flatten(parsed, "", field)
	for _, derive := range o.derivations {
		labelWarning = cmp.Or(derive(parsed, field), labelWarning)
	}
	return labelWarning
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

func (o *objects) isList(column string) bool { return o.lists[column] }

func (o *objects) columns() []string { return o.names }

func (o *objects) records(wanted []int) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		p := &picker{objects: o, wanted: wanted}
		field := p.field
		for r, err := range o.all {
			if err == nil && r.fault == "" {
				place := r.place
				r, err = p.pick(r.cells[0], field)
				r.place = place
			}
			if !yield(r, err) {
				return
			}
		}
	}
}

// A picker makes records of objects, with few allocations.
type picker struct {
	*objects
	wanted []int
	// spare are the cells of later records.
	spare []string
	record
	err error
}

// pick takes the picker's own field, bound once.
func (p *picker) pick(object string, field func(string, gjson.Result)) (record, error) {
	if !utf8.ValidString(object) {
		return record{fault: notUTF8}, nil
	}
	n := len(p.wanted)
	if len(p.spare) < n {
		p.spare = make([]string, 64*n)
	}
	p.record, p.spare, p.err = record{cells: p.spare[:n:n]}, p.spare[n:], nil
	labelWarning := p.fields(object, field)
	if n > labelCell && p.wanted[labelCell] >= 0 {
		p.warning = labelWarning
	}
	return p.record, p.err
}

func (p *picker) field(name string, value gjson.Result) {
	if p.watchesForLabels {
		if _, early := p.lists[name]; !early && len(labelCandidates([]string{name})) > 0 {
			p.err = fault.Invalid("its field %q first appears too late to be taken as labels; give --label-column %[1]s, or --no-labels", name)
		}
	}
	for i, column := range p.wanted {
		switch {
		case column < 0 || p.names[column] != name:
		case value.IsArray() && i <= contextCell && name == userMessage:
			p.fault = "it has several messages from the user; name one with --text-column, as in messages.0.content"
		case value.IsArray() && i <= contextCell:
			p.fault = fmt.Sprintf("its field %q is a list, not a text", name)
		case value.Type == gjson.String || value.Type == gjson.Null:
			p.cells[i] = value.Str
		default:
			p.cells[i] = value.Raw // so that a 64-bit id stays exact
		}
	}
}
