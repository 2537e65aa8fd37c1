package inspect

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/drivel-go/drivel/internal/words"
)

// A skeleton has the words that a text's form keeps: function words, and any that are very common. It keeps all marks, capitals and spacing, and blanks the rest.
type skeleton map[uint32]bool

func newSkeleton(texts []text) skeleton {
	const commonest = 40
	kept, holders := skeleton{}, map[uint32]int{}
	for i := range texts {
		t := &texts[i]
		for _, p := range t.own() {
			if holders[p.Hash]++; holders[p.Hash] == 1 && (p.Shape == words.Mark || words.IsStop(words.Fold(t.spell(p)))) {
				kept[p.Hash] = true
			}
		}
	}
	// They stand in for the function words of any other language.
	ranked := slices.SortedFunc(maps.Keys(holders), func(a, b uint32) int { return cmp.Or(cmp.Compare(holders[b], holders[a]), cmp.Compare(a, b)) })
	for _, word := range ranked[:min(len(ranked), commonest)] {
		kept[word] = true
	}
	return kept
}

func (s skeleton) keeps(p words.Piece) bool { return p.Shape == words.Mark || s[p.Hash] }

var (
	blanks     = map[words.Shape]string{words.Small: "…", words.Capitalised: "Word", words.Capitals: "WORD", words.Numeric: "123"}
	blankNames = map[words.Shape]string{words.Small: "a word in lower case", words.Capitalised: "a capitalised word", words.Capitals: "a word in capitals", words.Numeric: "a number"}
)

// features are its runs of up to three bones, and the endings of the words that it blanks. name, if set, is told how each looks.
func (s skeleton) features(to []uint32, t *text, name func(feature uint32, spelling func() string)) []uint32 {
	const edge, ending = 7, 8
	own := t.own()
	boneAt := func(i int) uint32 {
		if i < 0 || i >= len(own) {
			return edge
		}
		p, look := own[i], uint32(own[i].Shape)
		if p.IsSpaced && p.Shape == words.Mark {
			look = edge
		}
		if !s.keeps(p) {
			return look
		}
		return words.Mix(p.Hash, look)
	}
	add := func(feature uint32, spelling func() string) {
		to = append(to, feature)
		if name != nil {
			name(feature, spelling)
		}
	}
	for last := 0; last <= len(own); last++ {
		var run uint32
		for first := last; first >= max(-1, last-2); first-- {
			run = words.Mix(run, boneAt(first))
			add(run, func() string { return s.spell(t, first, last) })
		}
		if last == len(own) || s.keeps(own[last]) {
			continue
		}
		if word := t.spell(own[last]); len(word) > 4 && utf8.RuneStart(word[len(word)-3]) {
			end := word[len(word)-3:]
			add(words.Mix(ending, uint32(end[0])<<16|uint32(end[1])<<8|uint32(end[2])), func() string { return "a word that ends in “" + end + "”" })
		}
	}
	return distinct(to)
}

// spell says what some bones are. The first or the last may lie past the text's ends.
func (s skeleton) spell(t *text, first, last int) string {
	own := t.own()
	bones := own[max(0, first):min(len(own), last+1)]
	var b strings.Builder
	for i, p := range bones {
		if p.IsSpaced && i > 0 {
			b.WriteByte(' ')
		}
		if s.keeps(p) {
			b.WriteString(t.spell(p))
		} else {
			b.WriteString(blanks[p.Shape])
		}
	}
	told := "“" + b.String() + "”"
	switch {
	case len(bones) == 1 && !s.keeps(bones[0]):
		told = blankNames[bones[0].Shape]
	case len(bones) == 1 && bones[0].Shape == words.Mark && bones[0].IsSpaced:
		told += " after a space"
	case len(bones) == 1 && bones[0].Shape == words.Mark && first > 0:
		told += " with no space before it"
	}
	if first < 0 {
		told += " at the start"
	}
	if last == len(own) {
		told += " at the end"
	}
	return told
}

// content are the words that it blanks.
func (s skeleton) content(t *text) (pieces []words.Piece) {
	return slices.DeleteFunc(slices.Clone(t.own()), s.keeps)
}
