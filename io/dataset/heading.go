package dataset

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	// titleLines is how far down a header may lie.
	titleLines = 20
	// headingRows are looked at to find a file's layout.
	headingRows = 200
)

// A heading is what the first rows of a CSV file or a sheet say of its columns.
type heading struct {
	names []string
	// line is the header's number, or 0 if there is none. Rows above it are a title.
	line   int
	titled bool
	// named says that the header has a name that texts go by.
	named bool
	// suspect says that it has no such name, and may be a row of data.
	suspect bool
	width   int
	// Of the rows from the header on, fitting have its width.
	rows, fitting int
}

func (h *heading) columns() []string { return h.names }
func (h *heading) header() *heading  { return h }
func (h *heading) fit() float64      { return float64(h.fitting) / float64(max(h.rows, 1)) }

func filledCells(cells []string) (n int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// findHeading looks at rows that are not blank, by their numbers.
func findHeading(all iter.Seq2[int, []string], o Options) (h heading) {
	var numbers []int
	var rows [][]string
	for number, cells := range all {
		numbers = append(numbers, number)
		rows = append(rows, cells)
		if len(rows) == headingRows {
			break
		}
	}
	if len(rows) == 0 {
		return h
	}
	at := 0
	if !o.NoHeader {
		at = headerAmong(rows[:min(len(rows), titleLines)], rows, o)
		h.names = rows[at]
		h.line = numbers[at]
		h.titled = at > 0
		h.named = o.namesText(rows[at]) && isHeader(rows[at], o)
		h.suspect = !h.named && (looksLikeData(rows[at]) || !standsApart(rows[at], rows[at+1:]))
	}
	h.width = len(rows[at])
	h.rows = len(rows) - at
	for _, cells := range rows[at:] {
		if len(cells) == h.width {
			h.fitting++
		}
	}
	if o.NoHeader {
		h.names = numbered(len(slices.MaxFunc(rows, func(a, b []string) int { return len(a) - len(b) })))
	}
	return h
}

func numbered(n int) (names []string) {
	for i := range n {
		names = append(names, strconv.Itoa(i+1))
	}
	return names
}

// headerAmong tells a header from a title above it, and from a row that only happens to hold a word such as "review".
func headerAmong(top, rows [][]string, o Options) int {
	at, fullest := -1, 0
	for i, cells := range top {
		filled := filledCells(cells)
		// A title such as "Review" can pass for a header until a fuller one turns up.
		chosenIsTitle := at >= 0 && filledCells(top[at]) == 1
		fullerNearby := filled > 1 && i-at <= 3
		replaces := at < 0 || chosenIsTitle && fullerNearby
		underShortTitle := fullest == 1 && i <= 3
		standsOut := filled > fullest || underShortTitle || surelyHeader(cells, o)
		looksLikeHeader := o.namesText(cells) && isHeader(cells, o)
		if looksLikeHeader && replaces && standsOut {
			at = i
		}
		fullest = max(fullest, filled)
	}
	if at >= 0 {
		return at
	}
	// With no name to go by, a title is lone cells above rows that all have one width.
	at = max(0, slices.IndexFunc(top, func(cells []string) bool { return filledCells(cells) > 1 }))
	ragged := slices.ContainsFunc(rows[at:], func(cells []string) bool { return len(cells) != len(rows[at]) })
	if ragged || len(rows)-at < 2 || looksLikeData(rows[at]) {
		return 0
	}
	return at
}

func surelyHeader(cells []string, o Options) bool {
	return len(conventional(cells, labelNames)) > 0 || o.TextColumn != "" && len(matching(cells, o.TextColumn)) > 0
}

// isHeader doubts a row that has a word such as "tweet" among sentences or numbers.
func isHeader(cells []string, o Options) bool {
	_, pair := conventionalPair(cells)
	return !looksLikeData(cells) || surelyHeader(cells, o) || pair != "" || len(conventional(cells, textNames[:1])) > 0
}

// standsApart reports whether a row is clearly a header. None of its cells may come again in its column.
// One must have a usual name, or be unlike the column below it.
func standsApart(cells []string, below [][]string) bool {
	isApart := len(conventional(cells, labelNames)) > 0 || len(matching(cells, "id")) > 0
	for i, cell := range cells {
		var filled, numbers, sentences int
		values := map[string]bool{}
		for _, row := range below {
			if i >= len(row) || row[i] == "" {
				continue
			}
			filled++
			values[row[i]] = true
			if !strings.ContainsFunc(row[i], unicode.IsLetter) {
				numbers++
			} else if isSentence(row[i]) {
				sentences++
			}
		}
		if values[cell] {
			return false
		}
		aboveNumbers := numbers == filled
		aboveFewValues := 4*len(values) <= filled
		// In a file of one column, a short text above sentences is as likely a row.
		aboveSentences := len(cells) > 1 && sentences == filled
		if filled > 0 && (aboveNumbers || aboveFewValues || aboveSentences) {
			isApart = true
		}
	}
	return isApart
}

func isSentence(cell string) bool { return len(strings.Fields(cell)) > 2 }

// looksLikeData is true of a row with a sentence or a number in it.
func looksLikeData(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool {
		return isSentence(cell) || cell != "" && !strings.ContainsFunc(cell, unicode.IsLetter)
	})
}

// headingOf is the zero value for a format whose columns are not in a header row.
func headingOf(s *partitioned) heading {
	if headed, ok := s.source.(interface{ header() *heading }); ok {
		return *headed.header()
	}
	return heading{}
}
