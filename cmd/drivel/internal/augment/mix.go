package augment

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/method/search"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// A mixer fills texts with a mix of substitutes. A search favours one substitute
// many times over, which a model would learn to refuse without learning anything else.
type mixer struct {
	// Substitutes are at least three, so that every word has one.
	Substitutes []string
	// Cues are those of a run. A label's most used substitutes are drawn more often.
	Cues []schemas.Cue
	// All replaces every word, and not only content words.
	All bool
}

// slots are the words of a text to replace.
func (m mixer) slots(text string) []words.Word {
	if m.All {
		return words.Split(text)
	}
	return words.Content(text, words.Split(text))
}

// mix replaces every slot. Half take the substitute that a search found there or, where
// it found none, one of the label's cues. The rest take any. No two in a row are the same.
func (m mixer) mix(r *rand.Rand, text, label string, slots []words.Word, found []schemas.Edit) string {
	p := search.Problem{Text: text, Slots: slots, Substitutes: m.Substitutes}
	c := p.Original()
	for i, w := range slots {
		if r.IntN(2) == 0 {
			favourite := m.cue(r, label)
			if at := slices.IndexFunc(found, func(e schemas.Edit) bool { return e.StartByte == int64(w.Start) }); at >= 0 {
				favourite = found[at].Replacement
			}
			c[i] = slices.Index(m.Substitutes, favourite)
		}
		repeats := func() bool { return i > 0 && c[i] == c[i-1] }
		for c[i] < 0 || repeats() || strings.EqualFold(m.Substitutes[c[i]], w.Text) {
			c[i] = r.IntN(len(m.Substitutes))
		}
	}
	return p.Render(c)
}

func (m mixer) cue(r *rand.Rand, label string) string {
	at := r.Float64()
	for _, c := range m.Cues {
		if c.Label == label && c.Share != nil {
			at -= *c.Share
			if at < 0 {
				return c.Substitute
			}
		}
	}
	return ""
}
