package shortcuts

import (
	"math/rand/v2"
	"slices"

	"github.com/drivel-go/drivel/internal/words"
)

// Insert puts a term into a random gap of a text, as a search does.
func Insert(text, term string, r *rand.Rand) string {
	gaps := gapsIn(text, len(text))
	at := gaps[r.IntN(len(gaps))]
	return Edit{Words: spaced(term, text, at), At: at}.appliedTo(text)
}

// Holders finds which of some shortcuts a text has all the tokens of, in any case and order.
type Holders struct {
	terms  []string
	tokens [][]string
}

// NewHolders takes the shortcuts as their table spells them.
func NewHolders(terms []string) Holders {
	h := Holders{terms: terms}
	for _, term := range terms {
		h.tokens = append(h.tokens, foldedTokens(term))
	}
	return h
}

// In lists those of a text.
func (h Holders) In(text string) (held []string) {
	if len(h.terms) == 0 {
		return nil
	}
	has := foldedTokens(text)
	for i, term := range h.terms {
		if !slices.ContainsFunc(h.tokens[i], func(token string) bool { return !slices.Contains(has, token) }) {
			held = append(held, term)
		}
	}
	return held
}

func foldedTokens(text string) (tokens []string) {
	for _, token := range words.Tokens(text) {
		tokens = append(tokens, words.Fold(token.Text))
	}
	return tokens
}
