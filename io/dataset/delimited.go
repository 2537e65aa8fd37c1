package dataset

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
)

// A layout is how a CSV or TSV file is written.
type layout struct {
	delimiter string // empty if there is only one column
	quoted    bool
	backslash bool // it escapes a quotation mark within a quoted field
	guessed   bool // no flag says how it quotes
	rowNames  bool // each row starts with its name, for which the header has no field, as R writes it
	heading
}

// delimited reads CSV and TSV. encoding/csv will not do: after a stray quote it
// swallows the following rows, without bound.
type delimited struct {
	layout
	lines *lines
}

func newDelimited(in *lines, l layout) (*delimited, error) {
	d := &delimited{layout: l, lines: in}
	if l.line == 0 && l.width > 0 {
		return d, nil
	}
	// The header is read again, since it may run past the head that was sniffed.
	for next, ok := in.next(); ok; next, ok = in.next() {
		if next.number >= l.line && next.oversize {
			return nil, fault.Invalid("its header is larger than the limit of 1 MiB")
		}
		if next.number >= l.line && !d.blank(next) {
			d.names = d.fields(next)
			if l.rowNames {
				d.names = slices.Insert(d.names, 0, "")
			}
			return d, nil
		}
	}
	return nil, cmp.Or(in.err, errNoRows)
}

func (d *delimited) seek(place int64) bool { return d.lines.seek(place) }

func (d *delimited) blank(l line) bool { return strings.Trim(l.text, " "+d.delimiter) == "" }

func (d *delimited) records(wanted []int) iter.Seq2[record, error] {
	// Spreadsheets pad a header with unnamed columns, which a row may leave off.
	needed := len(d.names)
	for needed > 1 && d.names[needed-1] == "" {
		needed--
	}
	return d.lines.each(func(l line) (record, bool) {
		if d.blank(l) {
			return record{}, false
		}
		fields := d.fields(l)
		extra := fields[min(len(fields), len(d.names)):]
		if len(fields) < needed || slices.ContainsFunc(extra, func(f string) bool { return strings.TrimSpace(f) != "" }) {
			return record{fault: fmt.Sprintf("line %d has %d fields, not %d", l.number, len(fields), len(d.names))}, true
		}
		return pickCells(fields, wanted), true
	})
}

func (d *delimited) fields(l line) []string {
	fields := make([]string, 0, d.width)
	d.split(l, func(field string, _ bool) { fields = append(fields, field) })
	return fields
}

// split reads the record that starts at l. A quoted field may run over more
// lines; a field whose quotes do not add up is taken as it stands.
func (d *delimited) split(l line, found func(field string, quoted bool)) {
	if d.delimiter == " " {
		l.text = strings.TrimRight(l.text, " ")
	}
	for rest, more := l.text, true; more; {
		field, after, ok := d.unquote(rest)
		if ok {
			rest, more = strings.CutPrefix(after, d.delimiter)
		} else {
			field, rest, more = d.cut(rest)
		}
		found(field, ok)
		if d.delimiter == "" {
			return
		}
	}
}

// cut takes an unquoted field from the start of text. A file of one column has no delimiter.
func (d *delimited) cut(text string) (field, rest string, more bool) {
	if d.delimiter == "" {
		return text, "", false
	}
	return strings.Cut(text, d.delimiter)
}

// unquote reads a quoted field from the start of text, and returns what follows it.
func (d *delimited) unquote(text string) (field, after string, ok bool) {
	text, ok = strings.CutPrefix(strings.TrimLeft(text, " "), `"`)
	if !ok || !d.quoted {
		return "", "", false
	}
	opening := d.lines.number - len(d.lines.back)
	doubt := func(what string) {
		d.lines.err = fault.Invalid("line %d opens a quoted field that %s", opening, what)
	}
	field, after, taken, ok := d.quotedField(text, d.backslash)
	mayUseBackslash := d.guessed && !d.backslash && strings.Contains(text, `\"`)
	switch {
	case len(field) > 2*maxRow:
		doubt("runs on past the limit of 1 MiB; if the mark is text, give --quotes none")
	case ok && d.guessed && d.swallowsRows(text, taken):
		doubt("takes in lines which look like rows; say whether it should with --quotes doubled or none")
	case !ok && mayUseBackslash:
		d.lines.unread(taken)
		if _, _, taken, ok = d.quotedField(text, true); ok {
			doubt(`has \" in it, unlike the file's first rows; say how it is written with --quotes backslash or doubled`)
		}
	case ok:
		return field, after, true
	}
	d.lines.unread(taken)
	return "", "", false
}

// swallowsRows is true of two stray marks in a TSV file, which happen to pair up.
func (d *delimited) swallowsRows(first string, taken []line) bool {
	return d.delimiter == "\t" && len(taken) > 0 && strings.Contains(first, "\t") &&
		!slices.ContainsFunc(taken, func(l line) bool { return strings.Count(l.text, "\t") != d.width-1 })
}

// quotedField reads from after an opening mark, over as many further lines as it takes.
func (d *delimited) quotedField(text string, backslash bool) (field, after string, taken []line, ok bool) {
	special := `"`
	if backslash {
		special = `"\`
	}
	var value strings.Builder
	for value.Len() <= 2*maxRow {
		at := strings.IndexAny(text, special)
		if at < 0 {
			next, more := d.lines.next()
			if !more {
				break
			}
			value.WriteString(text)
			taken = append(taken, next)
			if next.oversize {
				break
			}
			text = "\n" + next.text
			continue
		}
		value.WriteString(text[:at])
		switch rest := text[at+1:]; {
		case strings.HasPrefix(rest, `"`), text[at] == '\\' && strings.HasPrefix(rest, `\`):
			value.WriteByte(rest[0])
			text = rest[1:]
		case text[at] == '\\':
			value.WriteByte('\\')
			text = rest
		default:
			after = rest
			if d.delimiter != " " {
				after = strings.TrimLeft(rest, " ")
			}
			beforeDelimiter := d.delimiter != "" && strings.HasPrefix(after, d.delimiter)
			return value.String(), after, taken, after == "" || beforeDelimiter
		}
	}
	return value.String(), "", taken, false
}
