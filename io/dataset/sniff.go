package dataset

import (
	"strings"
)

// sniff tries each delimiter on the head of a file. Names lie: a .csv may hold tabs or semicolons.
func sniff(head []byte, format string, spark bool, o Options) layout {
	delimiters := []string{"\t", ",", ";", "|"}
	if format == "csv" {
		delimiters = []string{",", "\t", ";", "|"}
	}
	var best layout
	bestScore := -1.0
	for _, delimiter := range delimiters {
		l := quoting(head, delimiter, spark, o.Quotes)
		if score := l.try(head, o); score > bestScore {
			best, bestScore = l, score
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
	escaped := layout{delimiter: delimiter, quoted: true, backslash: true}
	if gain := escaped.balance(head) - l.balance(head); gain > 0 || gain == 0 && spark {
		l = escaped
	}
	// GLUE's marks are text. A writer that quotes, as pandas and Excel do, leaves none bare.
	l.quoted, l.guessed = delimiter != "\t" || l.balance(head) >= 0, true
	return l
}

// try finds the header, and scores how well the rows under it fit.
func (l *layout) try(head []byte, o Options) (score float64) {
	d := &delimited{layout: *l, lines: linesOf(head)}
	d.guessed = false // a doubt is raised when its row is read
	l.heading = findHeading(func(yield func(int, []string) bool) {
		for next, ok := d.lines.next(); ok && (d.blank(next) || yield(next.number, d.fields(next))); {
			next, ok = d.lines.next()
		}
	}, o)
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
