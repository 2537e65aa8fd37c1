package shortcuts

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// A pair must stand apart in leastPairRows rows of the sample, and be together leastLift times as often as by chance.
const (
	leastPairRows = 6
	leastLift     = 5
	mostPairs     = 1000
)

// A concordance says which words the rows of the sample have.
type concordance struct {
	spellings []string
	// rowsOf is by word, and wordsOf by row.
	rowsOf, wordsOf [][]mention
}

// A mention is a row or a word, and the token at which the word first stands in the row.
type mention struct{ of, at int32 }

func newConcordance(rows []schemas.Row) concordance {
	c := concordance{wordsOf: make([][]mention, len(rows))}
	ids := map[uint64]int32{}
	for r, row := range rows {
		tokens := append(words.Tokens(row.Context), words.Tokens(row.Text)...)
		for at, key := range keysOf(tokens) {
			if text := tokens[at].Text; len(text) > LongestTerm/2 || !strings.ContainsFunc(text, unicode.IsLetter) {
				continue
			}
			id, known := ids[key]
			if !known {
				id = int32(len(c.spellings))
				ids[key] = id
				c.spellings = append(c.spellings, tokens[at].Text)
				c.rowsOf = append(c.rowsOf, nil)
			}
			if seen := c.rowsOf[id]; len(seen) == 0 || seen[len(seen)-1].of != int32(r) {
				c.rowsOf[id] = append(seen, mention{int32(r), int32(at)})
				c.wordsOf[r] = append(c.wordsOf[r], mention{id, int32(at)})
			}
		}
	}
	return c
}

// company counts the rows in which a word is with another, and those in which the two are too far apart for a phrase.
type company struct{ together, apart int }

// companyOf is by the other word. It has only those that come later in the concordance.
func (c concordance) companyOf(word int) map[int32]company {
	others := map[int32]company{}
	for _, row := range c.rowsOf[word] {
		for _, other := range c.wordsOf[row.of] {
			if int(other.of) <= word || !c.mayPair(int(other.of)) {
				continue
			}
			n := others[other.of]
			n.together++
			if max(other.at-row.at, row.at-other.at) >= phraseTokens {
				n.apart++
			}
			others[other.of] = n
		}
	}
	return others
}

// mayPair is false for a word that is too rare, or too common for any other to be with it leastLift times as often as by chance.
func (c concordance) mayPair(word int) bool {
	rows := len(c.rowsOf[word])
	return rows >= leastPairRows && rows*leastLift <= len(c.wordsOf)
}

// findPairs gives the words that most surely go together without making a phrase. A trigger may need both.
func findPairs(rows []schemas.Row) []Term {
	type pair struct {
		text     string
		evidence float64
	}
	var found []pair
	keepBest := func() {
		slices.SortFunc(found, func(a, b pair) int { return cmp.Or(cmp.Compare(b.evidence, a.evidence), cmp.Compare(a.text, b.text)) })
		found = found[:min(len(found), mostPairs)]
	}
	c := newConcordance(rows)
	for word := range c.spellings {
		if !c.mayPair(word) {
			continue
		}
		for other, n := range c.companyOf(word) {
			byChance := float64(len(c.rowsOf[word])*len(c.rowsOf[other])) / float64(len(rows))
			lift := float64(n.together) / byChance
			if n.apart >= leastPairRows && 3*n.apart >= n.together && lift >= leastLift {
				found = append(found, pair{c.spellings[word] + " " + c.spellings[other], float64(n.apart) * fmath.Log(lift)})
			}
		}
		if len(found) > 10*mostPairs {
			keepBest()
		}
	}
	keepBest()
	terms := make([]Term, len(found))
	for i, p := range found {
		terms[i] = Term{Text: p.text, Form: Pair}
	}
	return terms
}
