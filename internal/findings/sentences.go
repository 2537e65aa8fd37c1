package findings

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/schemas"
)

func percent(v float64) string {
	nearlyAll := v > 0.99 && v < 1
	nearlyNone := v > 0 && v < 0.01
	if nearlyAll || nearlyNone {
		return fmt.Sprintf("%.1f%%", max(0.1, min(99.9, 100*v)))
	}
	return fmt.Sprintf("%.0f%%", 100*v)
}

func between(low, high float64) string { return fmt.Sprintf("%.0f–%.0f%%", 100*low, 100*high) }

func interval(m schemas.Metric) string { return between(*m.Low, *m.High) }

// String gives a share with its interval, as in "12% (8–17%)".
func (s share) String() string {
	return fmt.Sprintf("%s (%s)", percent(s.value), between(s.low, s.high))
}

// counted is as in "1,066 rows".
func counted[N int | int64](n N, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(int(n), noun, "")
}

// quote keeps a user's word short.
func quote(s string) string { return "“" + text.Snip(s, 40, "…") + "”" }

// series lists the first few items, and counts the rest.
func series(items []string, most int) string {
	if len(items) > most+1 {
		items = append(items[:most:most], fmt.Sprint(len(items)-most, " more"))
	}
	return english.WordSeries(items, "and")
}

func quoteAll(items []string) (quoted []string) {
	for _, item := range items {
		quoted = append(quoted, quote(item))
	}
	return quoted
}

// lowerFirst makes a sentence's subject fit into another sentence. It leaves an acronym as it is.
func lowerFirst(s string) string {
	if len(s) > 1 && unicode.IsUpper(rune(s[1])) {
		return s
	}
	return strings.ToLower(s[:1]) + s[1:]
}
