package words

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/drivel-go/drivel/internal/seed"
)

// RowKey is the same for rows that differ only in case, spacing or punctuation.
func RowKey(context, text string) uint64 { return seed.Hash(0, lettersOf(context), lettersOf(text)) }

// lettersOf gives a text that has none as it is.
func lettersOf(text string) string {
	letters := strings.Map(func(r rune) rune {
		if isAlphanumeric(r) || isAccent(r) {
			return r
		}
		return -1
	}, Fold(text))
	return cmp.Or(letters, text)
}

// isAccent is true of a mark that is part of a word. The selector that ends many emoji is not.
func isAccent(r rune) bool { return unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r) }
