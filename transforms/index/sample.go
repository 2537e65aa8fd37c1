package index

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/schemas"
)

// A sampler keeps each word's first few sentences in a seeded order. The order
// in which they are added makes no difference, so samplers can be merged.
type sampler struct {
	Params
	words     map[string]*schemas.Arm
	salt      uint64
	sentences int
}

func newSampler(p Params) *sampler {
	return &sampler{Params: p, salt: seed.Hash(p.Seed, "sentences"), words: map[string]*schemas.Arm{}}
}

func (s *sampler) add(word string, occurrences, rows int64, sentences ...schemas.Sentence) {
	e := s.words[word]
	if e == nil {
		word = strings.Clone(word) // or it would keep its whole text alive
		e = &schemas.Arm{Word: word}
		s.words[word] = e
	}
	e.Occurrences += occurrences
	e.Rows += rows
	for _, next := range sentences {
		at, copied := slices.BinarySearchFunc(e.Sentences, s.place(next), func(held schemas.Sentence, place uint64) int {
			return cmp.Compare(s.place(held), place)
		})
		switch {
		case copied:
			e.Sentences[at].RowIndex = min(e.Sentences[at].RowIndex, next.RowIndex)
		case len(e.Sentences) < s.MaxSentences:
			e.Sentences = slices.Insert(e.Sentences, at, next)
			s.sentences++
		case at < s.MaxSentences:
			e.Sentences = slices.Insert(e.Sentences[:s.MaxSentences-1], at, next)
		}
	}
}

// place is a one-to-one scrambling of a sentence's digest. All words have the
// same order, so their samples share rows, whose originals are classified once.
func (s *sampler) place(at schemas.Sentence) uint64 {
	const odd = 0x9e3779b97f4a7c15
	x := (uint64(at.Digest) ^ s.salt) * odd
	return (x ^ x>>32) * odd
}

func (s *sampler) arms() []schemas.Arm {
	arms := make([]schemas.Arm, 0, len(s.words))
	for _, e := range s.words {
		arms = append(arms, *e)
	}
	return arms
}

// frequent keeps the words that Params ask for, in order.
func (p Params) frequent(arms []schemas.Arm) []schemas.Arm {
	arms = slices.DeleteFunc(arms, func(a schemas.Arm) bool { return a.Rows < p.MinCount })
	slices.SortFunc(arms, func(a, b schemas.Arm) int { return cmp.Or(cmp.Compare(b.Rows, a.Rows), cmp.Compare(a.Word, b.Word)) })
	return arms[:min(len(arms), p.MaxWords)]
}
