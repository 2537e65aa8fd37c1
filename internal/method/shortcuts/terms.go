package shortcuts

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// A Form says what it takes for a row to hold a term.
type Form string

// The forms. Case does not matter to whether a row holds a term, unless that is a word and a Respelling.
const (
	Word   Form = "word"   // one token: a word, a piece of markup, or a run of punctuation
	Phrase Form = "phrase" // several tokens in a row
	Pair   Form = "pair"   // two words, anywhere in the row
)

// A Term is something to insert.
type Term struct {
	// Text is as it is inserted.
	Text string
	Form Form
	// Listed terms are the user's, and Known ones are in the model's vocabulary. Either may be in the input too.
	Listed, Known bool `json:",omitempty"`
	// Respelling marks one that differs from an earlier term only in case or spacing.
	Respelling bool `json:",omitempty"`
}

// LongestTerm is in bytes. It does not apply to the user's own.
const LongestTerm = 80

// keysOf identifies each token, whatever its case.
func keysOf(tokens []words.Word) []uint64 {
	keys := make([]uint64, len(tokens))
	for i, t := range tokens {
		keys[i] = xxhash.Sum64String(words.Fold(t.Text))
	}
	return keys
}

func (t Term) keys() []uint64 { return keysOf(words.Tokens(t.Text)) }

// extend gives the key of a run of tokens from that of all but its last. That of no tokens is 0.
func extend(run, token uint64) uint64 { return scramble(scramble(run) + token) }

func keyOfRun(tokens []uint64) (run uint64) {
	for _, token := range tokens {
		run = extend(run, token)
	}
	return run
}

// scramble is one to one, and each bit of its result depends on all of x.
func scramble(x uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * odd
	x = (x ^ x>>29) * odd
	return x ^ x>>32
}

// A matcher finds which of some terms a row holds.
type matcher struct {
	// runs has the terms by their keys. It also has every start of a term, which may have none.
	runs map[uint64][]int
	// respellings are by their text.
	respellings map[string][]int
	// pairs are by their first word's key.
	pairs map[uint64][]pairEnd
}

type pairEnd struct {
	second uint64
	term   int
}

func newMatcher(terms []Term) matcher {
	m := matcher{make(map[uint64][]int, len(terms)), map[string][]int{}, map[uint64][]pairEnd{}}
	for i, t := range terms {
		if t.Form == Word && t.Respelling {
			m.respellings[t.Text] = append(m.respellings[t.Text], i)
			continue
		}
		keys := t.keys()
		if t.Form == Pair && len(keys) == 2 {
			m.pairs[keys[0]] = append(m.pairs[keys[0]], pairEnd{keys[1], i})
			continue
		}
		var run uint64
		for _, key := range keys {
			run = extend(run, key)
			if _, has := m.runs[run]; !has {
				m.runs[run] = nil
			}
		}
		m.runs[run] = append(m.runs[run], i)
	}
	return m
}

// find lists the terms in a row's text or context, once each.
func (m matcher) find(row schemas.Row) []int {
	var found []int
	var all []uint64
	for _, text := range []string{row.Text, row.Context} {
		tokens := words.Tokens(text)
		for _, token := range tokens {
			found = append(found, m.respellings[token.Text]...)
		}
		keys := keysOf(tokens)
		found = m.appendRuns(found, keys)
		all = append(all, keys...)
	}
	slices.Sort(all)
	all = slices.Compact(all)
	for _, first := range all {
		for _, end := range m.pairs[first] {
			if _, has := slices.BinarySearch(all, end.second); has {
				found = append(found, end.term)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (m matcher) appendRuns(found []int, tokens []uint64) []int {
	for start := range tokens {
		var run uint64
		for _, token := range tokens[start:] {
			run = extend(run, token)
			terms, startsOne := m.runs[run]
			if !startsOne {
				break
			}
			found = append(found, terms...)
		}
	}
	return found
}
