package dataset

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// A layout is how a CSV or TSV file is written.
type layout struct {
	delimiter string // empty if there is only one column
	quoted    bool
	header    int  // the header's line number, or 0 if there is none
	named     bool // the header has a name that texts go by
	width     int
}

// delimited reads CSV and TSV. encoding/csv will not do: after a stray quote it
// swallows the following rows, without bound.
type delimited struct {
	layout
	lines *lines
	names []string
}

func newDelimited(in *lines, l layout) (*delimited, error) {
	d := &delimited{layout: l, lines: in}
	if l.header == 0 {
		for i := range l.width {
			d.names = append(d.names, strconv.Itoa(i+1))
		}
		return d, nil
	}
	for next, ok := in.next(); ok; next, ok = in.next() {
		if next.number >= l.header {
			d.names = d.fields(next)
			return d, nil
		}
	}
	return nil, cmp.Or(in.err, errNoRows)
}

func (d *delimited) columns() []string { return d.names }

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
		return pickCells(append(fields, make([]string, len(d.names)-needed)...), wanted), true
	})
}

// fields splits the record that starts at l. A quoted field may run over more
// lines; a field whose quotes do not add up is taken as it stands.
func (d *delimited) fields(l line) []string {
	fields := make([]string, 0, d.width)
	for rest, more := l.text, true; more; {
		field, after, ok := d.unquote(rest)
		if ok {
			rest, more = strings.CutPrefix(after, d.delimiter)
			more = more && d.delimiter != ""
		} else if field, more = rest, false; d.delimiter != "" {
			field, rest, more = strings.Cut(rest, d.delimiter)
		}
		fields = append(fields, field)
	}
	return fields
}

// unquote reads a quoted field from the start of text, and returns what follows it.
func (d *delimited) unquote(text string) (field, after string, ok bool) {
	text, ok = strings.CutPrefix(strings.TrimLeft(text, " "), `"`)
	if !ok || !d.quoted {
		return "", "", false
	}
	var value strings.Builder
	var taken []line
	for value.Len() <= 2*maxRow {
		before, rest, found := strings.Cut(text, `"`)
		value.WriteString(before)
		if text, ok = strings.CutPrefix(rest, `"`); ok {
			value.WriteByte('"')
			continue
		}
		if found {
			if after = strings.TrimLeft(rest, " "); after == "" || d.delimiter != "" && strings.HasPrefix(after, d.delimiter) {
				return value.String(), after, true
			}
			break
		}
		next, more := d.lines.next()
		if !more {
			break
		}
		if taken, text = append(taken, next), "\n"+next.text; next.oversize {
			break
		}
	}
	d.lines.unread(taken)
	return "", "", false
}
