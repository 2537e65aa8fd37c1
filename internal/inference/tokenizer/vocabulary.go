package tokenizer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/drivel-go/drivel/internal/words"
)

// A Word is a token of nothing but letters.
type Word struct {
	ID   int32
	Text string
}

// A Vocabulary lists the tokens that can stand as a word: at a text's start, after a space, and elsewhere.
type Vocabulary struct{ first, spaced, joined []Word }

// Vocabulary finds them, in the order of their ids.
func (t *Tokenizer) Vocabulary() *Vocabulary {
	var spaced, bare []Word
	starts := map[string]bool{}
	for piece, id := range t.pieces {
		if t.spelling != nil && t.spelling.Type == "ByteLevel" {
			piece = fromByteLevel(piece)
		} else if t.spelling != nil {
			piece = strings.Replace(piece, t.spelling.Replacement, " ", 1)
		}
		if text, isSpaced := strings.CutPrefix(piece, " "); isSpaced && isLetters(text) {
			spaced, starts[text] = append(spaced, Word{id, text}), true
		} else if isLetters(piece) {
			bare = append(bare, Word{id, piece})
		}
	}
	for _, list := range [][]Word{spaced, bare} {
		slices.SortFunc(list, func(a, b Word) int { return cmp.Compare(a.ID, b.ID) })
	}
	if t.spelling == nil {
		return &Vocabulary{bare, bare, bare}
	}
	// A piece with no space before it may be only the end of a word.
	bare = slices.DeleteFunc(bare, func(w Word) bool { return !starts[w.Text] && !words.IsUnspaced(w.Text) })
	if t.spelling.Type == "ByteLevel" && !unlessFalse(t.spelling.PrefixSpace) {
		return &Vocabulary{bare, spaced, bare}
	}
	return &Vocabulary{spaced, spaced, bare}
}

// After gives the tokens that would start a word after the text.
func (v *Vocabulary) After(text string) []Word {
	switch {
	case text == "":
		return v.first
	case strings.TrimRightFunc(text, unicode.IsSpace) != text:
		return v.spaced
	}
	return v.joined
}

func isLetters(s string) bool {
	return strings.IndexFunc(s, unicode.IsLetter) == 0 && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M) })
}
