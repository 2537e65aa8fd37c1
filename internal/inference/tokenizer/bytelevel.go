package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// byteRunes is GPT-2's alphabet: a printable byte stands for itself, and the others follow U+00FF.
var byteRunes, runeBytes = func() (runes [256]rune, bytes map[rune]byte) {
	bytes = map[rune]byte{}
	next := rune(256)
	for b := range rune(256) {
		if runes[b] = b; b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad {
			runes[b], next = next, next+1
		}
		bytes[runes[b]] = byte(b)
	}
	return runes, bytes
}()

func fromByteLevel(piece string) string {
	var b strings.Builder
	for _, r := range piece {
		b.WriteByte(runeBytes[r])
	}
	return b.String()
}

// byteLevel cuts text as GPT-2 does, and spells each word in byteRunes.
func byteLevel(prefixSpace, cut bool) splitter {
	return func(text []char, word func([]char)) {
		if prefixSpace && len(text) > 0 && text[0].r != ' ' {
			text = prepend(' ', text)
		}
		var spelled []char
		for len(text) > 0 {
			n := len(text)
			if cut {
				n = gpt2Word(text)
			}
			spelled = spelled[:0]
			for _, c := range text[:n] {
				var buffer [utf8.UTFMax]byte
				for _, b := range utf8.AppendRune(buffer[:0], c.r) {
					spelled = append(spelled, char{byteRunes[b], c.start, c.end})
				}
			}
			word(spelled)
			text = text[n:]
		}
	}
}

// gpt2Word is the length of text's first word. GPT-2 states it as a regular
// expression with a look-ahead, which package regexp lacks.
func gpt2Word(text []char) int {
	if text[0].r == '\'' {
		for _, ending := range []string{"s", "t", "re", "ve", "m", "ll", "d"} {
			if n := 1 + len(ending); n <= len(text) && spell(text[1:n]) == ending {
				return n
			}
		}
	}
	n := 1
	kind := gpt2Class(text[0].r)
	if text[0].r == ' ' && len(text) > 1 {
		kind = gpt2Class(text[1].r)
	}
	for n < len(text) && gpt2Class(text[n].r) == kind {
		n++
	}
	if kind == ' ' && n > 1 && n < len(text) {
		n-- // the last space goes with the next word
	}
	return n
}

func gpt2Class(r rune) byte {
	switch {
	case unicode.IsLetter(r):
		return 'a'
	case unicode.IsNumber(r):
		return '0'
	case unicode.IsSpace(r):
		return ' '
	}
	return '.'
}
