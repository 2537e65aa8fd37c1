// Package tokenizer turns text into the ids that Hugging Face's tokenizers
// give, and keeps each token's place in the text.
package tokenizer

import "slices"

// A Token is an id and the bytes of the text that it stands for.
type Token struct {
	ID         int32
	Start, End int
}

// A Tokenizer is safe for concurrent use.
type Tokenizer struct {
	raw, normalized added
	normalize       normalizer
	split           splitter
	model           model
	single, pair    template
	pieces          map[string]int32
	spelling        *splitterJSON
	maskID          int32
	// untyped gives every token the type 0.
	untyped bool

	// Mask is the mask token, or empty.
	Mask string
	// Size is one more than the largest id.
	Size int
	// MaxTokens is the length limit that its configuration gives, or 0.
	MaxTokens int
}

// A char is a character of the normalised text and the bytes that it came from.
type char struct {
	r          rune
	start, end int32
}

func chars(text string) []char {
	cs := make([]char, 0, len(text))
	for i, r := range text {
		if len(cs) > 0 {
			cs[len(cs)-1].end = int32(i)
		}
		cs = append(cs, char{r, int32(i), int32(len(text))})
	}
	return cs
}

func spell(cs []char) string {
	runes := make([]rune, len(cs))
	for i, c := range cs {
		runes[i] = c.r
	}
	return string(runes)
}

func token(id int32, cs []char) Token { return Token{id, int(cs[0].start), int(cs[len(cs)-1].end)} }

// Tokens cuts text into tokens, without those that frame a model's input.
func (t *Tokenizer) Tokens(text string) []Token {
	tokens := make([]Token, 0, len(text)/4+1)
	found := func(token Token) { tokens = append(tokens, token) }
	t.raw.cut(chars(text), found, func(between []char) {
		t.normalized.cut(t.normalize(between), found, func(between []char) {
			t.split(between, func(word []char) { tokens = t.model.encode(tokens, word) })
		})
	})
	return tokens
}

// UnknownShare is the part of a text's tokens, by their bytes, that stand for what it cannot spell.
func (t *Tokenizer) UnknownShare(text string) float64 {
	var unknown, all int
	for _, token := range t.Tokens(text) {
		all += token.End - token.Start
		if token.ID == t.model.unknownID() {
			unknown += token.End - token.Start
		}
	}
	return float64(unknown) / float64(max(1, all))
}

// An Encoding is a model's input.
type Encoding struct {
	IDs, Types []int32
	// TextAt is the index in IDs of the text's first token, and TextKept the number that fitted.
	TextAt, TextKept int
	Truncated        bool
}

// Frame adds the special tokens around text, or around the pair of context and
// text if context is not nil. It shortens the longer one first to fit limit.
func (t *Tokenizer) Frame(context, text []Token, limit int) Encoding {
	pattern, parts := t.single, [][]Token{text}
	if context != nil {
		pattern, parts = t.pair, [][]Token{context, text}
	}
	var e Encoding
	if room := max(0, limit-pattern.specials()); len(context)+len(text) > room {
		e.Truncated = true
		parts = truncate(parts, room)
	}
	for _, piece := range pattern {
		ids := piece.ids
		if ids == nil {
			if piece.part == len(parts)-1 {
				e.TextAt, e.TextKept = len(e.IDs), len(parts[piece.part])
			}
			for _, token := range parts[piece.part] {
				ids = append(ids, token.ID)
			}
		}
		e.IDs = append(e.IDs, ids...)
		e.Types = append(e.Types, slices.Repeat([]int32{piece.typeID}, len(ids))...)
	}
	if t.untyped {
		clear(e.Types)
	}
	return e
}

func truncate(parts [][]Token, room int) [][]Token {
	if len(parts) == 1 {
		return [][]Token{parts[0][:room]}
	}
	short := 0
	if len(parts[0]) > len(parts[1]) {
		short = 1
	}
	keep := min(len(parts[short]), room/2)
	parts[short], parts[1-short] = parts[short][:keep], parts[1-short][:room-keep]
	return parts
}
