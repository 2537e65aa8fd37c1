package fasttext

import "math/bits"

// A vocabulary finds a word's id by the hash that its n-grams need anyway. A map would hash it again.
type vocabulary struct {
	entries []string
	// slots are open-addressed, and at most half full.
	slots []slot
	shift int
}

// A slot has all of a short word, so that finding one touches a single line of memory.
type slot struct {
	head uint64
	hash uint32
	// number is 1 more than the id, or 0 in an empty slot.
	number int32
}

// A key is a word's hash, and its first bytes with its length.
type key struct {
	head uint64
	hash uint32
}

// headBytes are as many as leave room for the length.
const headBytes = 7

func keyOf(word string) key {
	k := key{hash: hashStart}
	for i := range len(word) {
		k.add(i, word[i])
	}
	return k.ended(len(word))
}

func (k *key) add(i int, b byte) {
	k.hash = hashByte(k.hash, b)
	k.head |= uint64(b) << (8 * uint(i+1)) // which is 0 past the head
}

func (k key) ended(length int) key {
	k.head |= uint64(min(length, headBytes+1))
	return k
}

func newVocabulary(entries []string) vocabulary {
	width := bits.Len(uint(len(entries))) + 1
	v := vocabulary{entries, make([]slot, 1<<width), 64 - width}
	for id, word := range entries {
		k := keyOf(word)
		*v.slotOf(word, k) = slot{k.head, k.hash, int32(id) + 1}
	}
	return v
}

func (v *vocabulary) firstSlot(k key) uint64 {
	const golden = 0x9e3779b97f4a7c15
	return uint64(k.hash) * golden >> v.shift
}

// fetch brings into the cache what finding some words will read. No step waits for the last, as each would in find.
// It gives a sum of no meaning, without which the compiler would leave the loads out.
func (v *vocabulary) fetch(words []keyed) (sum int32) {
	for i := range words {
		sum += v.slots[v.firstSlot(words[i].key)].number
	}
	for i := range words {
		if w := &words[i]; w.end-w.start > headBytes {
			if entry := v.entries[max(0, v.slots[v.firstSlot(w.key)].number-1)]; entry != "" {
				sum += int32(entry[0])
			}
		}
	}
	return sum
}

// slotOf is the word's own, or the empty one that it would take.
func (v *vocabulary) slotOf(word string, k key) *slot {
	for at := v.firstSlot(k); ; at++ {
		s := &v.slots[at&uint64(len(v.slots)-1)]
		if s.number == 0 || s.head == k.head && s.hash == k.hash && (len(word) <= headBytes || v.entries[s.number-1] == word) {
			return s
		}
	}
}

func (v *vocabulary) find(word string, k key) (id int32, known bool) {
	number := v.slotOf(word, k).number
	return number - 1, number > 0
}
