package pipelines

import "github.com/drivel-go/drivel/internal/words"

// A glimpse counts the words at the start of some texts, to tell English from the rest.
type glimpse struct{ Words, StopWords int64 }

const (
	glimpseWords = 200 // in each chunk
	glimpseBytes = 400 // of each text
)

func (g *glimpse) add(text string) {
	if g.Words >= glimpseWords {
		return
	}
	for _, w := range words.Split(text[:min(len(text), glimpseBytes)]) {
		if g.Words++; len(w.Text) > 1 && words.IsStop(words.Fold(w.Text)) {
			g.StopWords++
		}
	}
}

// looksForeign is true if under an eighth of the words are English stop words.
// English prose has a third or more, and German about one in twenty.
func (r *run) looksForeign() bool {
	var all glimpse
	for _, c := range r.chunks {
		all.Words, all.StopWords = all.Words+c.Glimpse.Words, all.StopWords+c.Glimpse.StopWords
	}
	return all.Words >= 20 && 8*all.StopWords < all.Words
}
