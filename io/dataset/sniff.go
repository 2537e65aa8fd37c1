package dataset

import (
	"slices"
	"strings"
)

// titleLines is how far down a header may lie.
const titleLines = 20

// sniff tries each delimiter on the head of a file. Names lie: a .csv may hold tabs or semicolons.
func sniff(head []byte, format string, o Options) layout {
	delimiters := []string{"\t", ",", ";", "|"}
	if format == "csv" {
		delimiters = []string{",", "\t", ";", "|"}
	}
	var best layout
	bestScore := -1.0
	for _, delimiter := range delimiters {
		l := layout{delimiter: delimiter, quoted: !o.NoQuotes && (delimiter != "\t" || quotesFields(head))}
		if score := l.try(head, o); score > bestScore {
			best, bestScore = l, score
		}
	}
	if best.width <= 1 {
		best.delimiter, best.width = "", 1
	}
	return best
}

// try finds the header, and scores how well the rows under it fit.
func (l *layout) try(head []byte, o Options) float64 {
	d := &delimited{layout: *l, lines: linesOf(head)}
	rows, fitting, mayBeTitle := 0, 0, false
	for next, ok := d.lines.next(); ok && rows < 200; next, ok = d.lines.next() {
		if d.blank(next) {
			continue
		}
		fields := d.fields(next)
		named := !o.NoHeader && next.number <= titleLines && o.namesText(fields)
		lone := strings.Join(fields[1:], "") == ""
		// A title such as "Review" can pass for a header until a fuller one turns up.
		if l.width == 0 || named && (!l.named || mayBeTitle && !lone && rows <= 3) {
			l.header, l.named, l.width, mayBeTitle, rows, fitting = next.number, named, len(fields), lone, 0, 0
		}
		if rows++; len(fields) == l.width {
			fitting++
		}
	}
	score := float64(fitting) / float64(max(rows, 1))
	if o.NoHeader {
		if l.header = 0; score < 0.9 {
			l.width = 1
		}
	}
	if l.width <= 1 {
		score = 0
	}
	if l.named {
		score += 2
	}
	return score
}

// quotesFields tells a TSV file that pandas or Excel quoted from one, like
// GLUE's, whose quotation marks are text. A writer that quotes leaves none bare.
func quotesFields(head []byte) bool {
	d := &delimited{layout: layout{delimiter: "\t", quoted: true}, lines: linesOf(head)}
	balance := 0
	for next, ok := d.lines.next(); ok; next, ok = d.lines.next() {
		raw := strings.Split(next.text, "\t")
		for _, field := range d.fields(next) {
			if !slices.Contains(raw, field) {
				balance++
			} else if strings.Contains(field, `"`) {
				balance--
			}
		}
	}
	return balance >= 0
}
