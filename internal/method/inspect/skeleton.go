package inspect

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/drivel-go/drivel/internal/words"
)

// A skeleton has what a text's form keeps: function words, any that are very common, and the endings that many words share. It keeps all marks, capitals and spacing, and blanks the rest.
type skeleton map[uint32]bool

func (s *search) newSkeleton() skeleton {
	const commonest, often, telling, manyWords = 40, 0.03, 0.25, 3
	kept, holders, isSeen, wordsWith := skeleton{}, map[uint32][]int{}, map[uint32]bool{}, map[uint32]int{}
	for row := range s.texts {
		t := &s.texts[row]
		for _, p := range t.own() {
			if s.given[row] != unknown {
				holders[p.Hash] = append(holders[p.Hash], row)
			}
			if isSeen[p.Hash] {
				continue
			}
			isSeen[p.Hash] = true
			if words.IsStop(words.Fold(t.spell(p))) {
				kept[p.Hash] = true
			}
			if _, ending := endingOf(t.spell(p)); ending != 0 {
				if wordsWith[ending]++; wordsWith[ending] == manyWords {
					kept[ending] = true
				}
			}
		}
	}
	// They stand in for the function words of any other language, unless one tells the label by itself.
	ranked := slices.SortedFunc(maps.Keys(holders), func(a, b uint32) int { return cmp.Or(cmp.Compare(len(holders[b]), len(holders[a])), cmp.Compare(a, b)) })
	for _, word := range ranked[:min(len(ranked), commonest)] {
		label, own := s.commonest(holders[word])
		if uses := float64(len(holders[word])); uses >= often*float64(len(s.texts)) && float64(len(own))/uses < s.shareOf(label, nil)+telling {
			kept[word] = true
		}
	}
	return kept
}

// endingOf is nothing for a short word.
func endingOf(word string) (_ string, hash uint32) {
	if len(word) <= 4 || !utf8.RuneStart(word[len(word)-3]) {
		return "", 0
	}
	end := word[len(word)-3:]
	return end, words.Mix(8, uint32(end[0])<<16|uint32(end[1])<<8|uint32(end[2]))
}

func (s skeleton) keeps(p words.Piece) bool { return p.Shape == words.Mark || s[p.Hash] }

var (
	blanks     = map[words.Shape]string{words.Small: "…", words.Capitalised: "Word", words.Capitals: "WORD", words.Numeric: "123"}
	blankNames = map[words.Shape]string{words.Small: "a word in lower case", words.Capitalised: "a capitalised word", words.Capitals: "a word in capitals", words.Numeric: "a number"}
)

// features are its runs of up to three bones, its first bone with the start of each later clause, and the endings of the words that it blanks. name, if set, is told how each looks.
func (s skeleton) features(to []uint32, t *text, name func(feature uint32, spelling func() string)) []uint32 {
	const edge = 7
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
		if last > 1 && last < len(own) && own[last-1].Shape == words.Mark {
			for end := last - 1; end <= last; end++ {
				clauses := words.Mix(words.Mix(boneAt(0), boneAt(last-1)), words.Mix(uint32(last-end), boneAt(end)))
				add(clauses, func() string { return s.spell(t, -1, 0) + " and later " + s.spell(t, last-1, end) })
			}
		}
		if last == len(own) || s.keeps(own[last]) {
			continue
		}
		if end, ending := endingOf(t.spell(own[last])); s[ending] {
			add(ending, func() string { return "a word that ends in “" + end + "”" })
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

func (s skeleton) contentFeatures(to []uint32, t *text) []uint32 {
	for _, p := range t.own() {
		if !s.keeps(p) {
			to = append(to, p.Hash)
		}
	}
	return distinct(to)
}
