package models

import (
	"context"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/inference/fasttext"
)

// A Vocabulary is a classifier that can list the words that it knows.
type Vocabulary interface {
	// Words gives at most so many. The commonest come first, as far as the model can tell.
	Words(ctx context.Context, most int) ([]string, error)
}

// WordsOf gives the classifier's Words, or none if it is no Vocabulary.
func WordsOf(ctx context.Context, c Classifier, most int) ([]string, error) {
	if v, ok := c.(Vocabulary); ok {
		return v.Words(ctx, most)
	}
	return nil, nil
}

func (d *decided) Words(ctx context.Context, most int) ([]string, error) {
	return WordsOf(ctx, d.Classifier, most)
}

func (g guarded) Words(ctx context.Context, most int) ([]string, error) {
	words, err := WordsOf(ctx, g.Classifier, most)
	return words[:min(len(words), most)], err
}

// Words are the tokens that are whole words, in the order of their ids.
func (n encoder) Words(context.Context, int) (words []string, _ error) {
	for _, w := range n.tokenizer.Vocabulary().After(" ") {
		words = append(words, w.Text)
	}
	return words, nil
}

func (c *fastTextClassifier) Words(_ context.Context, most int) (words []string, _ error) {
	err := c.file.Use(func(m *fasttext.Model) {
		words = slices.Clone(m.Words(most))
		for i, word := range words {
			words[i] = strings.Clone(word) // the file may be unmapped
		}
	})
	return words, err
}

func (c *pythonClassifier) Words(ctx context.Context, most int) ([]string, error) {
	return c.pool.Words(ctx, most)
}
