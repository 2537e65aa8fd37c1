package fasttext

import "math/bits"

// A vocabulary finds a word's id by the hash that its n-grams need anyway. A map would hash it again.
type vocabulary struct {
	entries []string
	// slots are open-addressed, and at most half full.
	slots []slot
	shift int
}

type slot struct {
	hash uint32
	// number is 1 more than the id, or 0 in an empty slot.
	number int32
}

func newVocabulary(entries []string) vocabulary {
	width := bits.Len(uint(len(entries))) + 1
	v := vocabulary{entries, make([]slot, 1<<width), 64 - width}
	for id, word := range entries {
		h := hash(word)
		*v.slotOf(word, h) = slot{h, int32(id) + 1}
	}
	return v
}

// slotOf is the word's own, or the empty one that it would take.
func (v *vocabulary) slotOf(word string, h uint32) *slot {
	const golden = 0x9e3779b97f4a7c15
	for at := uint64(h) * golden >> v.shift; ; at++ {
		s := &v.slots[at&uint64(len(v.slots)-1)]
		if s.number == 0 || s.hash == h && v.entries[s.number-1] == word {
			return s
		}
	}
}

func (v *vocabulary) find(word string, h uint32) (id int32, known bool) {
	number := v.slotOf(word, h).number
	return number - 1, number > 0
}
