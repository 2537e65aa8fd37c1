// Package say spells the figures and lists in drivel's sentences.
package say

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/jedib0t/go-pretty/v6/text"
)

// Percent never rounds a share to none or to all.
func Percent(v float64) string {
	nearlyAll := v > 0.99 && v < 1
	nearlyNone := v > 0 && v < 0.01
	if nearlyAll || nearlyNone {
		return fmt.Sprintf("%.1f%%", max(0.1, min(99.9, 100*v)))
	}
	return fmt.Sprintf("%.0f%%", 100*v)
}

// FinePercent has a decimal place, or two near the whole. Only the whole is 100%.
func FinePercent(v float64) string {
	if v > 0.999 && v < 1 {
		return fmt.Sprintf("%.2f%%", min(99.99, 100*v))
	}
	return fmt.Sprintf("%.1f%%", 100*v)
}

// Between is as in "8–17%". It has a decimal place where whole points would say too little.
func Between(low, high float64) string {
	if isNearAnEnd := high < 0.03 || low > 0.97; isNearAnEnd && high > low {
		return fmt.Sprintf("%.1f–%.1f%%", math.Floor(1000*low)/10, math.Ceil(1000*high)/10)
	}
	return fmt.Sprintf("%.0f–%.0f%%", 100*low, 100*high)
}

// Count is as in "1,066 rows".
func Count[N int | int64](n N, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(int(n), noun, "")
}

// Quote keeps a user's word short.
func Quote(s string) string { return "“" + text.Snip(s, 50, "…") + "”" }

// Quotes is Quote for each.
func Quotes(items []string) (quoted []string) {
	for _, item := range items {
		quoted = append(quoted, Quote(item))
	}
	return quoted
}

// Series lists the first few items, and counts the rest.
func Series(items []string, most int) string {
	if len(items) > most+1 {
		items = append(items[:most:most], fmt.Sprint(len(items)-most, " more"))
	}
	return english.WordSeries(items, "and")
}

// LowerFirst makes a sentence's subject fit into another sentence. It leaves an acronym as it is.
func LowerFirst(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	if second, _ := utf8.DecodeRuneInString(s[size:]); unicode.IsUpper(second) {
		return s
	}
	return strings.ToLower(s[:size]) + s[size:]
}
