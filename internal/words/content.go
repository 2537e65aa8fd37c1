package words

import (
	"slices"
	"sync"

	"github.com/jdkato/prose/v3/tag"
	"github.com/jdkato/prose/v3/tokenize"
)

var (
	treebank = tokenize.New()
	tagger   = sync.OnceValue(func() *tag.Tagger {
		t, err := tag.New()
		if err != nil {
			panic(err) // its model is compiled in
		}
		return t
	})
)

// contentTags start the Penn Treebank tags of nouns, verbs, adjectives and adverbs.
var contentTags = []string{"NN", "VB", "JJ", "RB"}

// Content picks, from the words that Split found in an English text, the nouns,
// verbs, adjectives and adverbs that are not stop words.
func Content(text string, all []Word) (content []Word) {
	// The tagger reads its own kind of token. A word takes the tag of the one that it starts in.
	plain := respell(text)
	tokens := treebank.Tokenize(plain.text)
	tagger().TagTokens(tokens)
	for _, w := range all {
		for len(tokens) > 0 && plain.origin(tokens[0].End()) <= w.Start {
			tokens = tokens[1:]
		}
		if len(tokens) > 0 && slices.Contains(contentTags, (tokens[0].Tag + "  ")[:2]) && !IsStop(Fold(w.Text)) {
			content = append(content, w)
		}
	}
	return content
}
