// Package words finds the words of a text, and says which of them carry content.
package words

import (
	"regexp"
	"strings"
	"unicode"

	segments "github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/unicode/norm"
)

// A Word is a stretch of a text, with its offsets in bytes.
type Word struct {
	Text       string
	Start, End int
}

// markup is what holds letters but is not language: URLs, addresses, mentions, HTML tags
// and entities, and models' special tokens.
var markup = regexp.MustCompile(`(?i)\b(?:https?://|www\.)[^\s<>"]+|[\w.+-]*@[\w-]+(?:\.[\w-]+)*|</?[a-z][a-z0-9]*(?:\s+[\w-]+=[^<>]*)?\s*/?>|&#?\w+;|(?-i:\[(?:MASK|SEP|CLS|UNK|PAD)\])`)

// findMarkup gives the start and end of each piece.
func findMarkup(text string) [][]int {
	if strings.ContainsAny(text, "@<&[") || strings.Contains(text, "://") || strings.Contains(text, "www.") {
		return markup.FindAllStringIndex(text, -1)
	}
	return nil
}

// Split cuts text at Unicode's word boundaries, and keeps the pieces that hold
// a letter or digit and are not markup.
func Split(text string) []Word {
	skip := findMarkup(text)
	found := make([]Word, 0, len(text)/5+1)
	plain := respell(text)
	for s := segments.FromString(plain.text); s.Next(); {
		start, end := plain.origin(s.Start()), plain.origin(s.End())
		for len(skip) > 0 && skip[0][1] <= start {
			skip = skip[1:]
		}
		if (len(skip) == 0 || end <= skip[0][0]) && strings.ContainsFunc(s.Value(), isAlphanumeric) {
			found = append(found, Word{text[start:end], start, end})
		}
	}
	return found
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Fold is the form in which words are compared: lower case, composed, with straight apostrophes.
func Fold(word string) string {
	return norm.NFC.String(straightens.Replace(strings.ToLower(word)))
}

// Count is about how many words a text has, up to most, and is far quicker than Split.
// It goes by spaces, but takes each character of a script that has none for a word.
func Count(text string, most int) (n int) {
	isCounted := false
	for _, r := range text {
		switch {
		case n == most:
			return n
		case 'a' <= r && r <= 'z':
			if !isCounted {
				n++
			}
			isCounted = true
		case r == ' ', unicode.IsSpace(r):
			isCounted = false
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
			n++
			isCounted = false
		case !isCounted && isAlphanumeric(r):
			n++
			isCounted = true
		}
	}
	return n
}
