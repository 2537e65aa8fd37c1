package words

import (
	"regexp"
	"strings"
)

// markup is what holds letters but is not language: URLs, addresses, mentions, HTML tags
// and entities, and models' special tokens.
var markup = regexp.MustCompile(`(?i)\b(?:https?://|www\.)[^\s<>"]+|[\w.+-]*@[\w-]+(?:\.[\w-]+)*|</?[a-z][a-z0-9]*(?:\s+[\w-]+=[^<>]*)?\s*/?>|&#?\w+;|(?-i:\[(?:MASK|SEP|CLS|UNK|PAD)\])`)

// findMarkup gives the start and end of each piece. The pattern is slow, so it sees only the stretches that have a sign of one.
// A stretch ends at a space outside any tag.
func findMarkup(text string) (pieces [][]int) {
	start := 0
	var hasSign, isInTag bool
	search := func(end int) {
		for _, piece := range markup.FindAllStringIndex(text[start:end], -1) {
			pieces = append(pieces, []int{start + piece[0], start + piece[1]})
		}
	}
	for i := range len(text) {
		switch c := text[i]; {
		case c >= 'a':
		case c == ' ' && !isInTag:
			if hasSign {
				search(i)
			}
			start, hasSign = i+1, false
		case c == '<', c == '>':
			hasSign, isInTag = true, c == '<'
		case c == '@', c == '&', c == '[', c == ':' && strings.HasPrefix(text[i:], "://"), c == '.' && strings.EqualFold(text[max(0, i-3):i], "www"):
			hasSign = true
		}
	}
	if hasSign {
		search(len(text))
	}
	return pieces
}
