package tokenizer

import (
	"slices"
	"unicode"
)

// An addedToken, such as [SEP], is matched in the text before the model sees it.
type addedToken struct {
	ID                  int32
	Content             string
	SingleWord          bool `json:"single_word"`
	Lstrip, Rstrip      bool
	Normalized, Special bool

	runes []rune
}

// added holds tokens by their first character, longest first.
type added map[rune][]addedToken

func (a added) add(t addedToken, content string) {
	if t.runes = []rune(content); len(t.runes) > 0 {
		same := append(a[t.runes[0]], t)
		slices.SortStableFunc(same, func(x, y addedToken) int { return len(y.runes) - len(x.runes) })
		a[t.runes[0]] = same
	}
}

// cut reports the added tokens in text, and the stretches between them, in order.
func (a added) cut(text []char, found func(Token), between func([]char)) {
	done := 0
	for i := 0; i < len(text) && len(a) > 0; i++ {
		t := a.match(text, i)
		if t == nil {
			continue
		}
		start, end := i, i+len(t.runes)
		for t.Lstrip && start > done && unicode.IsSpace(text[start-1].r) {
			start--
		}
		for t.Rstrip && end < len(text) && unicode.IsSpace(text[end].r) {
			end++
		}
		if start > done {
			between(text[done:start])
		}
		found(token(t.ID, text[start:end]))
		done, i = end, end-1
	}
	if done < len(text) {
		between(text[done:])
	}
}

func (a added) match(text []char, at int) *addedToken {
	same := a[text[at].r]
	for i := range same {
		t := &same[i]
		end := at + len(t.runes)
		if end > len(text) || !slices.EqualFunc(text[at:end], t.runes, func(c char, r rune) bool { return c.r == r }) {
			continue
		}
		if t.SingleWord && (at > 0 && isWord(text[at-1].r) || end < len(text) && isWord(text[end].r)) {
			return nil
		}
		return t
	}
	return nil
}

// isWord is \w of a Unicode regular expression.
func isWord(r rune) bool {
	return unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic, unicode.Join_Control)
}
