package inspect

import (
	"slices"

	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// A text is the part of a row that is read, in pieces.
type text struct {
	context, body string
	// pieces are the context's, and from start on the body's.
	pieces []words.Piece
	start  int
}

// read reuses its memory.
func (t *text) read(row *schemas.Row) *text {
	t.context = words.Composed(words.Cut(row.Context, readBytes))
	t.body = words.Composed(words.Cut(row.Text, readBytes))
	t.pieces = words.Pieces(t.pieces[:0], t.context)
	t.start = len(t.pieces)
	t.pieces = words.Pieces(t.pieces, t.body)
	return t
}

// own are the pieces of the body.
func (t *text) own() []words.Piece { return t.pieces[t.start:] }

func (t *text) spell(p words.Piece) string { return t.body[p.Start:p.End] }

// eachTerm gives each word or mark of the body, and each pair of them, with its first and last piece.
func (t *text) eachTerm(see func(term uint32, first, last int)) {
	own := t.own()
	for i, p := range own {
		see(p.Hash, i, i)
		if i > 0 {
			see(words.Mix(own[i-1].Hash, p.Hash), i-1, i)
		}
	}
}

// features are its terms. For a pair, they are also the context's words, and how many of the body's are new.
func (t *text) features(to []uint32) []uint32 {
	const ofContext, isNew, newShare = 1, 2, 3
	t.eachTerm(func(term uint32, _, _ int) { to = append(to, term) })
	if t.start == 0 {
		return distinct(to)
	}
	for _, p := range t.pieces[:t.start] {
		to = append(to, words.Mix(ofContext, p.Hash))
	}
	fresh := 0
	for _, p := range t.own() {
		if !slices.ContainsFunc(t.pieces[:t.start], func(old words.Piece) bool { return old.Hash == p.Hash }) {
			to = append(to, words.Mix(isNew, p.Hash))
			fresh++
		}
	}
	return distinct(append(to, words.Mix(newShare, uint32(8*fresh/max(1, len(t.own()))))))
}

func distinct(features []uint32) []uint32 {
	slices.Sort(features)
	return slices.Compact(features)
}

// embedded is what the embedder reads of a row.
func embedded(row *schemas.Row) string {
	const mostBytes = 600
	if row.Context == "" {
		return words.Cut(row.Text, mostBytes)
	}
	return words.Cut(row.Context, mostBytes/2) + "\n" + words.Cut(row.Text, mostBytes/2)
}
