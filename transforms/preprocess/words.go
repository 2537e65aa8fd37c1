// Package preprocess is the Beam transform that cuts rows into words.
package preprocess

import (
	"errors"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/internal/element"
)

// Params configure Words. The zero value keeps all but English stop words.
type Params struct {
	// StopWords, if not nil, replace the English ones. No, nor and not are not among those.
	StopWords []string `json:"stopwords"`
	// Only, if not empty, are the only words and phrases to find. No filter applies to them.
	Only []string `json:"words,omitempty"`
}

// Validate reports every bad field, by the name of its flag.
func (p Params) Validate() error {
	var c fault.Checks
	for _, term := range p.Only {
		c.RequireFlag("words", words.Terms{}.Add(term), "lists %q, which holds no word; URLs, mentions and symbols are not words", term)
	}
	c.RequireFlag("words", len(p.Only) == 0 || p.StopWords == nil, "says exactly which words to try, so --stopwords cannot go with it")
	return c.Err()
}

// Words finds each row's words by Unicode's word boundaries, and gives each
// once, in lower case, with its first place. It leaves out markup, single
// letters, words with digits, stop words, and a pair's first text. An occurrence
// refers to its row by RowIndex, so no two rows may have the same.
//
//	KV<string, []schemas.Row> → KV<string, []schemas.Occurrence>
func Words(s beam.Scope, in beam.PCollection, p Params) (beam.PCollection, error) {
	if err := errors.Join(p.Validate(), element.Require[schemas.Row]("preprocess", in)); err != nil {
		return beam.PCollection{}, err
	}
	return beam.ParDo(s.Scope("preprocess"), &wordsFn{Params: p}, in), nil
}

func init() { beam.RegisterDoFn(&wordsFn{}) }

type wordsFn struct {
	Params
	stop  map[string]bool
	terms words.Terms
}

func (f *wordsFn) Setup() {
	f.stop = map[string]bool{}
	f.terms = words.Terms{}
	for _, word := range f.StopWords {
		f.stop[words.Fold(word)] = true
	}
	names := make([]string, len(f.Only))
	for i, term := range f.Only {
		names[i] = words.TermName(term)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		f.terms.Add(name)
	}
}

func (f *wordsFn) ProcessElement(key string, rows []schemas.Row) (string, []schemas.Occurrence) {
	var all []schemas.Occurrence
	seen := map[string]int{}
	for _, row := range rows {
		if row.Fault != "" {
			continue
		}
		clear(seen)
		at := schemas.Sentence{
			RowIndex: row.RowIndex, Size: int64(len(row.Context) + len(row.Text)), Digest: int64(seed.Hash(0, "row", row.Context, row.Text)),
		}
		f.find(row.Text, func(word string, start, end int) {
			if i, again := seen[word]; again {
				all[i].Count++
				return
			}
			seen[word] = len(all)
			at.Start = int64(start)
			at.End = int64(end)
			all = append(all, schemas.Occurrence{Word: word, Count: 1, Sentence: at})
		})
	}
	return key, all
}

func (f *wordsFn) find(text string, found func(word string, start, end int)) {
	if len(f.Only) > 0 {
		f.terms.Find(text, found)
		return
	}
	for _, w := range words.Split(text) {
		if word := words.Fold(w.Text); words.IsPlain(word) && !f.stops(word) {
			found(word, w.Start, w.End)
		}
	}
}

func (f *wordsFn) stops(word string) bool {
	if f.StopWords != nil {
		return f.stop[word]
	}
	return words.IsStop(word) && word != "no" && word != "nor" && word != "not"
}
