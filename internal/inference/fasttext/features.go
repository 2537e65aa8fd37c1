package fasttext

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// fastText's hash is 32-bit FNV-1a, but for taking each byte as signed.
const hashStart = 2166136261

func hashByte(h uint32, b byte) uint32 { return (h ^ uint32(int8(b))) * 16777619 }

func isSpace(b byte) bool { return b <= ' ' && (b == ' ' || b == 0 || '\t' <= b && b <= '\r') }

// A keyed word waits to be looked up.
type keyed struct {
	key
	start, end int
}

// findRows lists in s the rows for a text's words, their subwords, and its word n-grams.
// fastText stops at a literal </s>, which leaves some bytes unread.
func (m *Model) findRows(text string, s *Scratch) (unread int) {
	s.rows = s.rows[:0]
	s.hashes = s.hashes[:0]
	s.words = s.words[:0]
	for start := 0; start < len(text); start++ {
		end, k := start, key{hash: hashStart}
		for ; end < len(text) && !isSpace(text[end]); end++ {
			k.add(end-start, text[end])
		}
		if text[start:end] == endOfLine {
			unread = len(text) - end
			break
		}
		if end > start {
			s.words = append(s.words, keyed{k.ended(end - start), start, end})
		}
		start = end
	}
	s.fetched = m.ids.fetch(s.words)
	for _, w := range s.words {
		m.addWord(text[w.start:w.end], w.key, s)
	}
	m.addWord(endOfLine, keyOf(endOfLine), s)
	m.addWordNgrams(s)
	return unread
}

func (m *Model) addWord(word string, k key, s *Scratch) {
	id, known := m.ids.find(word, k)
	switch {
	case known && int(id) < m.words:
		s.rows = append(s.rows, id)
	case known, strings.HasPrefix(word, labelPrefix):
		return // a label is no part of the text
	}
	if known && int(id) < len(m.subwordRows) {
		s.rows = append(s.rows, m.subwordRows[id]...)
	} else {
		m.addSubwords(word, s)
	}
	if m.wordNgrams > 1 {
		s.hashes = append(s.hashes, int32(k.hash))
	}
}

// listSubwords works out the subwords of the commonest words once, within a few MB.
func (m *Model) listSubwords() (rows [][]int32) {
	const longestWord = 1000
	budget := 1 << 21
	var s Scratch
	for _, word := range m.commonest {
		if budget < 0 || len(word) > longestWord {
			break
		}
		s.rows = s.rows[:0]
		m.addSubwords(word, &s)
		rows = append(rows, slices.Clone(s.rows))
		budget -= len(s.rows)
	}
	return rows
}

// addSubwords takes the runs of characters in <word>, but for either bracket alone.
func (m *Model) addSubwords(word string, s *Scratch) {
	if m.longest <= 0 || word == endOfLine {
		return
	}
	s.word = append(s.word[:0], '<')
	s.word = append(s.word, word...)
	s.word = append(s.word, '>')
	s.ngrams = subwordHashes(s.ngrams[:0], s.word, max(1, m.shortest), m.longest)
	for i, h := range s.ngrams {
		s.ngrams[i] = h % uint32(m.buckets)
	}
	m.addBuckets(s)
}

func subwordHashes(hashes []uint32, word []byte, shortest, longest int) []uint32 {
	last := len(word) - 1
	for start, first := range word[:last] {
		if !utf8.RuneStart(first) {
			continue
		}
		h := uint32(hashStart)
		length := 0
		for end := start; end <= last && length < longest; end++ {
			h = hashByte(h, word[end])
			if end < last && !utf8.RuneStart(word[end+1]) {
				continue
			}
			length++
			isBracket := length == 1 && start == 0
			if length >= shortest && !isBracket {
				hashes = append(hashes, h)
			}
		}
	}
	return hashes
}

// addWordNgrams widens each word's hash with its sign, as fastText does.
func (m *Model) addWordNgrams(s *Scratch) {
	s.ngrams = s.ngrams[:0]
	for i, first := range s.hashes {
		h := uint64(first)
		for _, next := range s.hashes[i+1 : min(len(s.hashes), i+m.wordNgrams)] {
			h = h*116049371 + uint64(next)
			s.ngrams = append(s.ngrams, uint32(h%uint64(m.buckets)))
		}
	}
	m.addBuckets(s)
}

// addBuckets adds the rows of the buckets in s.ngrams, but for those that were pruned.
func (m *Model) addBuckets(s *Scratch) {
	rows := s.rows
	for _, bucket := range s.ngrams {
		if m.kept == nil {
			rows = append(rows, int32(m.words)+int32(bucket))
		} else if row, isKept := m.kept[bucket]; isKept {
			rows = append(rows, int32(m.words)+row)
		}
	}
	s.rows = rows
}
