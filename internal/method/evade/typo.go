package evade

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"github.com/drivel-go/drivel/internal/words"
)

// A round tries so many typos in each of the best words. It may try again each one's best typo so far, since an earlier change can alter its effect.
type round struct {
	words, fresh int
	again        bool
}

// A reader hardly notices fewChanges, so those get most of the calls. Each is then tried again with so many other typos.
const fewChanges, polishings = 3, 10

// roundsFor gives those that choose a change.
func roundsFor(change int) []round {
	switch {
	case change == 1:
		return []round{{words: mostWords, fresh: 1}, {words: 4, fresh: 3}, {words: 2, fresh: 3}}
	case change <= fewChanges:
		return []round{{words: 8, again: true}, {words: 3, fresh: 3}}
	case change <= 5:
		return []round{{words: 3, fresh: 1, again: true}}
	}
	return []round{{words: 2, again: true}}
}

// Only mostWords are tried one by one. A text with more is narrowed down first, by misspelling each of some stretches of it.
const (
	mostWords  = 24
	stretches  = 12
	narrowings = 3
	// mostCallsForTypos is a little above what the narrowings, the rounds, a polish and a shrink add up to.
	mostCallsForTypos = 180
)

// A slot is a word, its best typo so far, and how far that closed the gap.
type slot struct {
	words.Word
	typo string
	gain float64
	// step is the change for which the gain was measured.
	step int
}

// slotsOf has the words that stay readable with a typo: those of three letters or more, in a script that has spaces.
func slotsOf(text string) (slots []slot) {
	for _, w := range words.Split(text) {
		letters, isPlain := 0, !words.IsUnspaced(w.Text)
		for _, r := range w.Text {
			if unicode.IsLetter(r) {
				letters++
			}
			isPlain = isPlain && (unicode.IsLetter(r) || unicode.IsMark(r) || r == '\'' || r == '’')
		}
		if letters >= 3 && isPlain {
			slots = append(slots, slot{Word: w})
		}
	}
	return slots
}

// misspell adds, replaces or drops one letter of a word, and never its first. A new letter is one of a to z or, in another script, one of the word's own.
func misspell(word string, r *rand.Rand) string {
	runes := []rune(word)
	var places []int
	for at, c := range runes {
		if unicode.IsLetter(c) {
			places = append(places, at)
		}
	}
	at := places[1+r.IntN(len(places)-1)]
	letter := runes[places[r.IntN(len(places))]]
	if unicode.Is(unicode.Latin, runes[at]) {
		letter = 'a' + rune(r.IntN(26))
	}
	if letter = unicode.ToLower(letter); unicode.IsUpper(runes[at]) {
		letter = unicode.ToUpper(letter)
	}
	switch kind := r.IntN(5); {
	case kind == 0 && len(places) > 3:
		runes = slices.Delete(runes, at, at+1)
	case kind <= 2 && letter != runes[at]:
		runes[at] = letter
	default:
		runes = slices.Insert(runes, at, letter)
	}
	return string(runes)
}

// withTypos puts each slot's in its place.
func withTypos(text string, slots []slot) string {
	var b strings.Builder
	done := 0
	for _, s := range slices.SortedFunc(slices.Values(slots), func(a, b slot) int { return a.Start - b.Start }) {
		b.WriteString(text[done:s.Start])
		b.WriteString(s.typo)
		done = s.End
	}
	return b.String() + text[done:]
}

// Misspell makes a typo in some share of a text's words, and in at least one. It asks no model.
func Misspell(text string, share float64, r *rand.Rand) string {
	slots := slotsOf(text)
	r.Shuffle(len(slots), func(i, j int) { slots[i], slots[j] = slots[j], slots[i] })
	slots = slots[:int(math.Ceil(share*float64(len(slots))))]
	for i := range slots {
		slots[i].typo = misspell(slots[i].Text, r)
	}
	return withTypos(text, slots)
}

// makeTypos changes the words that the model reads, which are the text's first so many bytes.
func (s *search) makeTypos(read int, r *rand.Rand) {
	render := func(chosen []slot) string { return withTypos(s.row.Text, chosen) }
	left := s.narrow(slices.DeleteFunc(slotsOf(s.row.Text), func(w slot) bool { return w.End > read }), r)
	var chosen []slot
	for len(left) > 0 && len(chosen) < mostChanges {
		step := len(chosen) + 1
		for _, one := range roundsFor(step) {
			if last, hasEscaped := s.play(one, chosen, left, r); hasEscaped {
				shrink(s, append(chosen, last), render)
				return
			}
			slices.SortStableFunc(left, func(a, b slot) int { return cmp.Or(cmp.Compare(b.step, a.step), cmp.Compare(b.gain, a.gain)) })
		}
		chosen = append(chosen, left[0])
		s.advance(s.gap - left[0].gain)
		left = left[1:]
		if step == fewChanges && s.polish(chosen, r) {
			return
		}
		slices.SortStableFunc(left, func(a, b slot) int { return cmp.Compare(b.gain, a.gain) })
	}
	if chosen != nil {
		s.giveUp(render(chosen), len(chosen))
	}
}

// play tries a round's typos after the chosen ones, and keeps the best of each word. It gives any that escapes.
func (s *search) play(one round, chosen, left []slot, r *rand.Rand) (_ slot, hasEscaped bool) {
	var tried []slot
	var places []int
	var texts []string
	try := func(at int, typo string) {
		tried = append(tried, slot{Word: left[at].Word, typo: typo, step: len(chosen) + 1})
		places = append(places, at)
		texts = append(texts, withTypos(s.row.Text, append(slices.Clip(chosen), tried[len(tried)-1])))
	}
	for at, w := range left[:min(len(left), one.words)] {
		if one.again {
			try(at, w.typo)
		}
		for range one.fresh {
			try(at, misspell(w.Text, r))
		}
	}
	gaps, escape := s.try(texts, len(chosen)+1)
	if escape >= 0 {
		return tried[escape], true
	}
	for i, at := range places {
		tried[i].gain = s.gap - gaps[i]
		if tried[i].step > left[at].step || tried[i].gain > left[at].gain {
			left[at] = tried[i]
		}
	}
	return slot{}, false
}

// polish looks for a better typo in each chosen word, now that the others have theirs.
func (s *search) polish(chosen []slot, r *rand.Rand) (hasEscaped bool) {
	for at := range chosen {
		var typos, texts []string
		for range polishings {
			other := slices.Clone(chosen)
			other[at].typo = misspell(other[at].Text, r)
			typos = append(typos, other[at].typo)
			texts = append(texts, withTypos(s.row.Text, other))
		}
		gaps, escape := s.try(texts, len(chosen))
		if escape >= 0 {
			return true
		}
		if best := slices.Index(gaps, slices.Min(gaps)); gaps[best] < s.gap {
			chosen[at].typo, s.gap = typos[best], gaps[best]
		}
	}
	return false
}

// narrow keeps the third of the stretches whose typos do most, until few words are left.
func (s *search) narrow(slots []slot, r *rand.Rand) []slot {
	for n := 0; n < narrowings && len(slots) > mostWords; n++ {
		for i := range slots {
			slots[i].typo = misspell(slots[i].Text, r)
		}
		parts := slices.Collect(slices.Chunk(slots, (len(slots)+stretches-1)/stretches))
		var texts []string
		for _, part := range parts {
			texts = append(texts, withTypos(s.row.Text, part))
		}
		s.callsLeft -= len(texts)
		for i, o := range s.ask(texts, false) {
			parts[i][0].gain = s.gap - s.goal.gap(o)
		}
		slices.SortStableFunc(parts, func(a, b []slot) int { return cmp.Compare(b[0].gain, a[0].gain) })
		slots = slices.Concat(parts...)
		slots = slots[:max(mostWords, len(slots)/3)]
	}
	return slots[:min(len(slots), mostWords)]
}
