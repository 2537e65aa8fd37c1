package search

import (
	"context"
	"math/rand/v2"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/words"
)

// Removal is the problem of taking words out of a text. Its one substitute is
// empty, and its fitness puts the shortest text first, then the most confident.
func Removal(text string, removable []words.Word) *Problem {
	p := &Problem{Text: text, Words: len(removable), Substitutes: []string{""}, Balance: 0.5, Scale: 1}
	for _, w := range removable {
		// A word takes the space after it along, unless that would join its neighbours.
		if before, _ := utf8.DecodeLastRuneInString(text[:w.Start]); w.Start == 0 || unicode.IsSpace(before) {
			w.End = len(text) - len(strings.TrimLeftFunc(text[w.End:], unicode.IsSpace))
		}
		p.Slots = append(p.Slots, words.Word{Text: text[w.Start:w.End], Start: w.Start, End: w.End})
	}
	return p
}

// Reduction is Input Reduction (Feng et al., EMNLP 2018), for a Removal. A text
// with one word left out both measures that word's importance and is a next step.
type Reduction struct {
	// Beam is the most texts to go on from.
	Beam int
}

// Search is a Method. It leaves at least one word.
func (m Reduction) Search(ctx context.Context, o *Oracle, _ *rand.Rand) (Candidate, error) {
	beam := []Candidate{o.Original()}
	for left := len(o.Slots); left > 1 && len(beam) > 0 && !o.Capped(); left-- {
		var shorter []Candidate
		seen := map[string]bool{}
		for _, c := range beam {
			for _, slot := range c.kept() {
				next := c.with(slot, 0)
				if text := o.Render(next); !seen[text] {
					seen[text], shorter = true, append(shorter, next)
				}
			}
		}
		scores, err := o.Score(ctx, shorter...)
		if err != nil {
			return nil, err
		}
		fitness := make([]float64, len(scores))
		for i, s := range scores {
			fitness[i] = s.Fitness
		}
		beam = nil
		for _, i := range fmath.Largest(fitness, max(1, min(m.Beam, left-3))) {
			if scores[i].Holds {
				beam = append(beam, shorter[i])
			}
		}
	}
	return o.best.Candidate, nil
}
