package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// These bound the sample that a guide is fitted on.
const (
	mostDrawn      = 200_000
	mostDrawnBytes = 32 << 20
	// roomEach rows of every label have a place, however rare it is.
	roomEach = 50
	// MostLabels can be judged. A column with more is of something else.
	MostLabels = 1000
	// readBytes of a text are what its label is judged by.
	readBytes = 2000
)

// IsUsable reports whether a row has a text to inspect.
func IsUsable(row *schemas.Row) bool { return row.Fault == "" && strings.TrimSpace(row.Text) != "" }

// keyOf is the same for rows that differ only in case, spacing or punctuation, within the part that is read.
func keyOf(row *schemas.Row) uint64 {
	return words.RowKey(words.Cut(row.Context, readBytes), words.Cut(row.Text, readBytes))
}

// A Draw is a fair sample of the different texts, in any order of rows and however they are divided. Of copies, it has the first.
type Draw struct {
	Seed uint64
	// Rows, if not 0, is about how many will be offered to all the draws together. Each then keeps no more than its share.
	Rows int64

	tickets []ticket
	offered int
	// bar is the highest number that may yet be drawn, and bars that of each label which has filled its room. 0 is none.
	bar  uint64
	bars map[string]uint64
}

type ticket struct {
	number uint64
	schemas.Row
}

// Offer takes any row.
func (d *Draw) Offer(row schemas.Row) {
	if !IsUsable(&row) {
		return
	}
	number := seed.Mix(keyOf(&row) ^ d.Seed)
	if d.bar == 0 && d.Rows > 2*mostDrawn {
		d.bar = ^uint64(0) / uint64(d.Rows) * 2 * mostDrawn
	}
	if own, isFull := d.bars[row.Label]; d.bar != 0 && number > d.bar && (isFull && number > own || !isFull && len(d.bars) > MostLabels) {
		return
	}
	kept := schemas.Row{Text: strings.Clone(words.Cut(row.Text, readBytes)), Context: strings.Clone(words.Cut(row.Context, readBytes)), Label: strings.Clone(row.Label)}
	kept.RowIndex = row.RowIndex
	d.tickets = append(d.tickets, ticket{number, kept})
	if d.offered++; d.offered%(mostDrawn/4) == 0 {
		d.shorten()
	}
}

// shorten gives the tickets that are drawn as a label's own, and the rest. Each list has the lowest first.
func (d *Draw) shorten() (covering, rest []ticket) {
	slices.SortFunc(d.tickets, func(a, b ticket) int {
		return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.RowIndex, b.RowIndex))
	})
	d.tickets = slices.CompactFunc(d.tickets, func(a, b ticket) bool { return a.number == b.number })
	seen, size := map[string]int{}, 0
	d.bars = map[string]uint64{}
	kept := d.tickets[:0]
	for i, t := range d.tickets {
		size += len(t.Text) + len(t.Context)
		if (i == mostDrawn || size > mostDrawnBytes) && (d.bar == 0 || t.number < d.bar) {
			d.bar = t.number
		}
		seen[t.Label]++
		if seen[t.Label] == roomEach || len(seen) > MostLabels {
			d.bars[t.Label] = t.number
		}
		switch {
		case seen[t.Label] <= roomEach && (len(seen) <= MostLabels+1 || seen[t.Label] > 1):
			covering = append(covering, t)
		case d.bar == 0 || t.number <= d.bar:
			rest = append(rest, t)
		default:
			continue
		}
		kept = append(kept, t)
	}
	d.tickets = kept
	return covering, rest
}

// Sample has a few rows of each label first. Any start of the rest is a fair sample.
func (d *Draw) Sample() []schemas.Row {
	rows := []schemas.Row{}
	covering, rest := d.shorten()
	for _, t := range slices.Concat(covering, rest) {
		rows = append(rows, t.Row)
	}
	return rows
}
