package tokenizer

import (
	"slices"
)

// FrameMask frames the mask token between two texts, within limit tokens around
// it, and gives its index. Either text may hold the mask token too.
func (t *Tokenizer) FrameMask(before, after string, limit int) (Encoding, int) {
	tokens := t.Tokens(before + t.Mask + after)
	at := slices.IndexFunc(tokens, func(token Token) bool {
		return token.ID == t.maskID && token.End > len(before) && token.Start <= len(before)
	})
	if at < 0 { // it was taken for part of a word
		tokens = t.Tokens(before)
		at, tokens = len(tokens), slices.Concat(tokens, []Token{{ID: t.maskID}}, t.Tokens(after))
	}
	room := limit - t.single.specials()
	first := max(0, min(at-room/2, len(tokens)-room))
	e := t.Frame(nil, tokens[first:], limit)
	return e, e.TextAt + at - first
}

// findMask takes the named mask token, or else a usual one.
func (t *Tokenizer) findMask(all []addedToken, named tokenName) {
	for _, a := range all {
		if a.Content == string(named) || named == "" && (a.Content == "[MASK]" || a.Content == "<mask>") {
			t.Mask, t.maskID = a.Content, a.ID
		}
	}
}
