package words

import (
	"strings"
	"unicode"

	segments "github.com/clipperhouse/uax29/v2/words"
)

// Tokens cuts text into all but its spaces. A token is a word, a whole piece of markup, or a run of punctuation and symbols.
func Tokens(text string) []Word {
	pieces := findMarkup(text)
	found := make([]Word, 0, len(text)/4+1)
	afterSymbol := false
	plain := respell(text)
	for s := segments.FromString(plain.text); s.Next(); {
		start, end := plain.origin(s.Start()), plain.origin(s.End())
		for len(pieces) > 0 && pieces[0][1] <= start {
			pieces = pieces[1:]
		}
		inMarkup := len(pieces) > 0 && pieces[0][0] < end
		isSpace := !inMarkup && strings.TrimFunc(s.Value(), unicode.IsSpace) == ""
		isSymbol := !inMarkup && !isSpace && !strings.ContainsFunc(s.Value(), isAlphanumeric)
		continuesMarkup := inMarkup && pieces[0][0] < start
		switch {
		case isSpace:
		case continuesMarkup && len(found) > 0, isSymbol && afterSymbol:
			last := &found[len(found)-1]
			*last = Word{text[last.Start:end], last.Start, end}
		default:
			found = append(found, Word{text[start:end], start, end})
		}
		afterSymbol = isSymbol
	}
	return found
}
