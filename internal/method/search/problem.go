// Package search looks for rubbish: a text whose words have been replaced by
// prepositions, to which a model still gives the original's label.
package search

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/words"
)

// Prepositions are the paper's substitutes.
var Prepositions = strings.Fields(`about above across after among as at before below besides between by down during
	except for from in into of off on onto out outside over past since through till to under until up with within without`)

// A Problem is one text to turn into rubbish.
type Problem struct {
	Text string
	// Slots are the words that may be replaced, in order. There is at least one.
	Slots []words.Word
	// Words is the number of all its words.
	Words int
	// Substitutes are at least two, and differ in more than case. A Removal has only the empty one.
	Substitutes []string
	// Balance and Scale are δ and v in the fitness, v·(Δ + δ·p)/n.
	Balance, Scale float64
}

// A Candidate gives each slot a substitute, by its index, or Keep.
type Candidate []int

// Keep leaves a slot's original word.
const Keep = -1

// A Method returns the fittest candidate that it finds.
type Method func(context.Context, *Oracle, *rand.Rand) (Candidate, error)

// Original is the candidate that changes nothing.
func (p *Problem) Original() Candidate { return slices.Repeat(Candidate{Keep}, len(p.Slots)) }

// Random fills every slot with a substitute drawn at random.
func (p *Problem) Random(r *rand.Rand) Candidate {
	c := p.Original()
	for slot := range c {
		for c[slot] = r.IntN(len(p.Substitutes)); !p.changes(slot, c[slot]); {
			c[slot] = r.IntN(len(p.Substitutes))
		}
	}
	return c
}

// Render writes out c. Everything but the replaced words stays byte for byte.
func (p *Problem) Render(c Candidate) string {
	var b strings.Builder
	b.Grow(len(p.Text))
	done := 0
	for slot, s := range c {
		if s != Keep {
			b.WriteString(p.Text[done:p.Slots[slot].Start])
			b.WriteString(p.Substitutes[s])
			done = p.Slots[slot].End
		}
	}
	b.WriteString(p.Text[done:])
	return b.String()
}

// Visible undoes the edits that end within the last unread bytes of c's text.
func (p *Problem) Visible(c Candidate, unread int) Candidate {
	c, read, shift := slices.Clone(c), len(p.Render(c))-unread, 0
	for slot, s := range c {
		if s == Keep {
			continue
		}
		if shift += len(p.Substitutes[s]) - len(p.Slots[slot].Text); p.Slots[slot].End+shift > read {
			c[slot] = Keep
		}
	}
	return c
}

// Modified counts the replaced words.
func (c Candidate) Modified() int { return len(c) - len(c.kept()) }

func (c Candidate) kept() (slots []int) {
	for slot, s := range c {
		if s == Keep {
			slots = append(slots, slot)
		}
	}
	return slots
}

func (c Candidate) with(slot, substitute int) Candidate {
	c = slices.Clone(c)
	c[slot] = substitute
	return c
}

// filled is c with a substitute in a range of slots, or with the next one where it would be no change.
func (p *Problem) filled(c Candidate, from, to, substitute int) Candidate {
	c = slices.Clone(c)
	for slot := from; slot < to; slot++ {
		if c[slot] = substitute; !p.changes(slot, substitute) {
			c[slot] = (substitute + 1) % len(p.Substitutes)
		}
	}
	return c
}

func (p *Problem) changes(slot, substitute int) bool {
	return !strings.EqualFold(p.Slots[slot].Text, p.Substitutes[substitute])
}

// variants are c with each of the substitutes that would be new in the slot.
func (p *Problem) variants(c Candidate, slot int, substitutes []int) (all []Candidate) {
	for _, s := range substitutes {
		if s != c[slot] && p.changes(slot, s) {
			all = append(all, c.with(slot, s))
		}
	}
	return all
}

func (p *Problem) everySubstitute() []int {
	all := make([]int, len(p.Substitutes))
	for i := range all {
		all[i] = i
	}
	return all
}
