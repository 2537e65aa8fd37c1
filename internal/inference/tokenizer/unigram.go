package tokenizer

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// unigram picks the pieces whose scores have the largest sum.
type unigram struct {
	vocabulary
	unknown      int32
	unknownScore float64
	longest      int // bytes
	byteFallback bool
}

func (m *modelJSON) buildUnigram() (model, error) {
	if m.UnknownID == nil || *m.UnknownID < 0 || int(*m.UnknownID) >= len(m.Vocab.scores) {
		return nil, errors.New("the Unigram model has no unknown token")
	}
	u := &unigram{m.Vocab, *m.UnknownID, slices.Min(m.Vocab.scores) - 10, 0, m.ByteFallback}
	for piece := range u.ids {
		u.longest = max(u.longest, len(piece))
	}
	return u, nil
}

// A step is the last piece of the best way to some place in a word.
type step struct {
	from, id int32
	score    float64
	reached  bool
}

func (u *unigram) encode(tokens []Token, word []char) []Token {
	best := make([]step, len(word)+1)
	offer := func(from, to int, id int32, score float64) {
		if score += best[from].score; !best[to].reached || score > best[to].score {
			best[to] = step{int32(from), id, score, true}
		}
	}
	piece := make([]byte, 0, 64)
	for from := range word {
		piece = piece[:0]
		for to := from + 1; to <= len(word) && (len(piece) < u.longest || to == from+1); to++ {
			piece = utf8.AppendRune(piece, word[to-1].r)
			if id, ok := u.ids[string(piece)]; ok {
				offer(from, to, id, u.scores[id])
			} else if to == from+1 {
				offer(from, to, u.unknown, u.unknownScore)
			}
		}
	}
	first := len(tokens)
	for to := len(word); to > 0; {
		from, id := int(best[to].from), best[to].id
		for id == u.unknown && from > 0 && best[from].id == id {
			from = int(best[from].from)
		}
		tokens, to = u.appendBackwards(tokens, id, word[from:to]), from
	}
	slices.Reverse(tokens[first:])
	return tokens
}

func (u *unigram) appendBackwards(tokens []Token, id int32, piece []char) []Token {
	if id != u.unknown || !u.byteFallback {
		return append(tokens, token(id, piece))
	}
	spelled := tokens
	for _, b := range slices.Backward([]byte(spell(piece))) {
		byteID, ok := u.ids[fmt.Sprintf("<0x%02X>", b)]
		if !ok {
			return append(tokens, token(id, piece))
		}
		spelled = append(spelled, token(byteID, piece))
	}
	return spelled
}

// metaspace shows spaces as a mark, which starts each word.
func metaspace(mark rune, prefix string, cut bool) splitter {
	return func(text []char, word func([]char)) {
		if len(text) == 0 {
			return
		}
		for i, c := range text {
			if c.r == ' ' {
				text[i].r = mark
			}
		}
		if text[0].r != mark && (prefix == "always" || prefix == "first" && text[0].start == 0) {
			text = prepend(mark, text)
		}
		start := 0
		for i, c := range text {
			if cut && c.r == mark && i > 0 {
				word(text[start:i])
				start = i
			}
		}
		word(text[start:])
	}
}

func prepend(r rune, text []char) []char {
	return append([]char{{r, text[0].start, text[0].end}}, text...)
}

func (u *unigram) unknownID() int32 { return u.unknown }
