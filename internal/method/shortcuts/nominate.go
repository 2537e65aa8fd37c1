package shortcuts

import (
	"strings"
	"unicode/utf8"

	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// Nominees are the terms that the second pass counts.
type Nominees struct {
	// Labels are the classifier's.
	Labels []string
	Terms  []Term
	// Rows are the sample, in a seeded order.
	Rows []schemas.Row
	// A word in WordRows different texts, or a phrase in PhraseRows, is all but sure to be among the terms.
	WordRows, PhraseRows int64
}

// VocabularySize is how many of the model's words to ask for.
const VocabularySize = 200_000

// Nominate joins the user's words and the model's vocabulary to those that were drawn from the input.
func Nominate(d Draw, labels, listed, vocabulary []string) Nominees {
	n := Nominees{Labels: labels, WordRows: rowsToWin(d.Words, mostWords), PhraseRows: rowsToWin(d.Phrases, mostPhrases)}
	for _, r := range d.Rows {
		n.Rows = append(n.Rows, r.Row)
	}
	list := termList{byText: map[string]int{}, hasKey: map[uint64]bool{}}
	for _, text := range listed {
		list.add(Term{Text: text, Listed: true})
	}
	// A phrase that is spelt like one of these is in fewer rows, and gives way to it.
	for _, pair := range findPairs(n.Rows) {
		list.add(pair)
	}
	for _, text := range vocabulary {
		if len(text) <= LongestTerm && utf8.ValidString(text) {
			list.add(Term{Text: text, Known: true})
		}
	}
	for _, t := range d.Words {
		list.add(Term{Text: t.Text})
	}
	for _, t := range d.Phrases {
		list.add(Term{Text: t.Text})
	}
	n.Terms = list.terms
	return n
}

// A termList has each spelling once.
type termList struct {
	terms  []Term
	byText map[string]int
	hasKey map[uint64]bool
}

func (l *termList) add(t Term) {
	t.Text = strings.Join(strings.Fields(t.Text), " ")
	if at, has := l.byText[t.Text]; has {
		l.terms[at].Known = l.terms[at].Known || t.Known
		return
	}
	keys := keysOf(words.Tokens(t.Text))
	switch {
	case len(keys) == 0:
		return
	case len(keys) == 1:
		t.Form = Word
	case t.Form != Pair:
		t.Form = Phrase
	}
	key := keyOfRun(keys)
	t.Respelling = l.hasKey[key]
	l.hasKey[key] = true
	l.byText[t.Text] = len(l.terms)
	l.terms = append(l.terms, t)
}
