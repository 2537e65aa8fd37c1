package tokenizer

import "unicode/utf8"

// wordPiece takes the longest known piece from the left, again and again.
type wordPiece struct {
	ids     map[string]int32
	prefix  string // marks a piece that continues a word
	unknown int32
	longest int // characters in the longest word that is tried at all
}

func (w *wordPiece) encode(tokens []Token, word []char) []Token {
	if len(word) > w.longest {
		return append(tokens, token(w.unknown, word))
	}
	before := len(tokens)
	piece := make([]byte, 0, 64)
	for rest := word; len(rest) > 0; piece = append(piece[:0], w.prefix...) {
		for _, c := range rest {
			piece = utf8.AppendRune(piece, c.r)
		}
		n := len(rest)
		for ; n > 0; n-- {
			if id, ok := w.ids[string(piece)]; ok {
				tokens = append(tokens, token(id, rest[:n]))
				break
			}
			piece = piece[:len(piece)-utf8.RuneLen(rest[n-1].r)]
		}
		if n == 0 {
			return append(tokens[:before], token(w.unknown, word))
		}
		rest = rest[n:]
	}
	return tokens
}

func (w *wordPiece) unknownID() int32 { return w.unknown }
