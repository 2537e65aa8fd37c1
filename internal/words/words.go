// Package words finds the words of a text, and says which of them carry content.
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	segments "github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/unicode/norm"
)

// A Word is a stretch of a text, with its offsets in bytes.
type Word struct {
	Text       string
	Start, End int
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
	if isPlain(word) {
		return strings.ToLower(word)
	}
	return norm.NFC.String(straightens.Replace(strings.ToLower(word)))
}

// isPlain reports whether a text is ASCII, with nothing that may stand for an apostrophe.
func isPlain(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf || text[i] == '`' {
			return false
		}
	}
	return true
}

// Count is about how many words a text has, up to most, and is far quicker than Split.
// It goes by spaces, but takes each character of a script that has none for a word.
func Count(text string, most int) (n int) {
	// within is 1 in a word that has been counted. Words end too irregularly for a branch.
	within := 0
	for _, r := range text {
		if n == most {
			break
		}
		var role role
		if r < utf8.RuneSelf {
			role = asciiRoles[r]
		} else {
			role = roleOf(r)
		}
		n += role.starts&^within | role.alone
		within = (within | role.starts) &^ role.ends
	}
	return n
}

// A role is what a character does to a count of words. Each field is 0 or 1.
type role struct{ starts, ends, alone int }

func roleOf(r rune) role {
	switch {
	case unicode.IsSpace(r):
		return role{ends: 1}
	case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return role{ends: 1, alone: 1}
	case isAlphanumeric(r):
		return role{starts: 1}
	}
	return role{}
}

var asciiRoles = func() (roles [utf8.RuneSelf]role) {
	for r := range roles {
		roles[r] = roleOf(rune(r))
	}
	return roles
}()
