package dataset

import (
	"bytes"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// startsQuotedHeader matches the header of R's write.table, the one writer that puts only a space between fields.
var startsQuotedHeader = regexp.MustCompile(`^"[\pL.][\pL\pN._]*"( "[^"\r\n]*")* *[\r\n]`)

var startsWithQuotedNames = regexp.MustCompile(`^"[^\r\n]*[\r\n]+"`)

// sniff tries each delimiter on the head of a file. Names lie: a .csv may hold tabs or semicolons.
func sniff(head []byte, format string, spark bool, o Options) layout {
	delimiters := []string{"\t", ",", ";", "|"}
	if format == "csv" {
		delimiters = []string{",", "\t", ";", "|"}
	}
	if startsQuotedHeader.Match(head) {
		delimiters = append(delimiters, " ")
	}
	var best layout
	bestScore := -1.0
	for _, delimiter := range delimiters {
		l := quoting(head, delimiter, spark, o.Quotes)
		if score := l.try(head, o); score > bestScore {
			best = l
			bestScore = score
		}
	}
	if best.width <= 1 {
		best.delimiter = ""
		best.try(head, o)
	}
	return best
}

// quoting settles how quotation marks are written. spark says that the file is named as Spark names its parts.
func quoting(head []byte, delimiter string, spark bool, asked string) layout {
	l := layout{delimiter: delimiter, quoted: asked != "none", backslash: asked == "backslash"}
	if asked != "" {
		return l
	}
	if !bytes.ContainsRune(head, '"') {
		head = nil // There is nothing to count.
	}
	escaped := layout{delimiter: delimiter, quoted: true, backslash: true}
	gain := escaped.balance(head) - l.balance(head)
	sparkBreaksTie := gain == 0 && spark
	if gain > 0 || sparkBreaksTie {
		l = escaped
	}
	// GLUE's marks are text. A writer that quotes, as pandas and Excel do, leaves none bare.
	l.quoted = delimiter != "\t" || l.balance(head) >= 0
	l.guessed = true
	return l
}

// try finds the header, and scores how well the rows under it fit.
func (l *layout) try(head []byte, o Options) (score float64) {
	l.heading = findHeading(l.rowsOf(head), o)
	l.rowNames = !o.NoHeader && l.hasRowNames(head)
	if l.rowNames {
		l.width++
		l.fitting = l.rows // those that do not fit are error rows
	}
	if o.NoHeader {
		if l.fit() < 0.9 {
			l.width = 1
		}
		l.names = numbered(l.width)
	}
	if l.width > 1 {
		score = l.fit()
	}
	if l.named {
		score += 2
	}
	return score
}

// rowsOf yields the rows that are not blank, by their numbers.
func (l layout) rowsOf(head []byte) iter.Seq2[int, []string] {
	l.guessed = false // a doubt is raised when its row is read
	return func(yield func(int, []string) bool) {
		d := &delimited{layout: l, lines: linesOf(head)}
		for next, ok := d.lines.next(); ok; next, ok = d.lines.next() {
			if !d.blank(next) && !yield(next.number, d.fields(next)) {
				return
			}
		}
	}
}

// hasRowNames is true if three rows in four have one field more than the header, and that is a name of its own.
// Texts with an unquoted delimiter have one more too, so the header and the names must be quoted, or be numbers before a tab.
func (l layout) hasRowNames(head []byte) bool {
	var rows [][]string
	for number, cells := range l.rowsOf(head) {
		if number > l.line {
			rows = append(rows, cells)
		}
		if len(rows) == headingRows {
			break
		}
	}
	names := map[string]bool{}
	trailingDelimiter := true
	for _, cells := range rows {
		if len(cells) == l.width+1 {
			names[cells[0]] = true
			trailingDelimiter = trailingDelimiter && strings.TrimSpace(cells[l.width]) == ""
		}
	}
	if 4*len(names) < 3*len(rows) {
		return false
	}
	quoted := l.line == 1 && startsWithQuotedNames.Match(head) && !looksLikeData(l.names)
	numbered := l.delimiter == "\t" && l.width > 1 && !strings.HasSuffix(fold(l.names[0]), "id") && areNumbers(slices.Collect(maps.Keys(names)))
	return !trailingDelimiter && (quoted || numbered)
}

// balance is the number of fields that are properly quoted, less those with bare quotation marks.
func (l layout) balance(head []byte) (n int) {
	d := &delimited{layout: l, lines: linesOf(head)}
	for next, ok := d.lines.next(); ok; next, ok = d.lines.next() {
		d.split(next, func(field string, quoted bool) {
			if quoted {
				n++
			} else if strings.Contains(field, `"`) {
				n--
			}
		})
	}
	return n
}
