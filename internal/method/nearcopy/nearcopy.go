// Package nearcopy finds the rows that share most of their words in order, without comparing all pairs.
//
// Each row gets a few keys by MinHash, such that near-copies very likely have one in common. Only rows that have are compared, and that exactly.
package nearcopy

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
)

const (
	// A key is made of hashesEach of a row's least hashes. Rows that share 70% of their words have one of so many in common 98 times in 100.
	bands, hashesEach = 24, 3
	// KeysEach is the most that a row has.
	KeysEach = bands + 1
	// signatureBits are one of each least hash. Near-copies agree in 98 of them or more, give or take 5, and other rows in about 70.
	signatureBits, leastAgreeing = 128, 84
	// mostWords of a text are read.
	mostWords = 2000
)

var multipliers = func() (all [signatureBits]uint32) {
	for i := range all {
		all[i] = uint32(seed.Mix(uint64(i)+1)) | 1
	}
	return all
}()

// A Sketch is all that is needed of a row. It has no text: only a signature, a hash of all the letters, and two bytes for each word.
type Sketch []byte

// Where its parts start. The last is the words of any context, and then those of the text.
const (
	lettersAt     = signatureBits / 8
	contextSizeAt = lettersAt + 8
	wordsAt       = contextSizeAt + 2
)

// A Sketcher is one goroutine's memory. Its zero value is ready.
type Sketcher struct {
	pieces []words.Piece
	hashes []uint32
}

// Of gives a row's sketch and keys.
func (s *Sketcher) Of(context, text string) (Sketch, []uint64) {
	s.hashes = s.hashes[:0]
	s.read(context)
	contextSize := len(s.hashes)
	s.read(text)
	letters := words.RowKey(context, text)

	sketch := make(Sketch, wordsAt, wordsAt+2*len(s.hashes))
	binary.LittleEndian.PutUint64(sketch[lettersAt:], letters)
	binary.LittleEndian.PutUint16(sketch[contextSizeAt:], uint16(contextSize))
	var least [signatureBits]uint32
	for i := range least {
		least[i] = math.MaxUint32
	}
	for _, hash := range s.hashes {
		sketch = binary.LittleEndian.AppendUint16(sketch, uint16(hash>>16))
		for i, multiplier := range &multipliers {
			least[i] = min(least[i], hash*multiplier)
		}
	}
	for i, hash := range least {
		sketch[i/8] |= byte(hash*0x9e3779b1>>31) << (i % 8)
	}
	keys := []uint64{letters}
	for band := 0; band < bands && len(s.hashes) > 0; band++ {
		key := uint64(band)
		for _, hash := range least[band*hashesEach:][:hashesEach] {
			key = seed.Mix(key<<32 ^ key>>32 ^ uint64(hash))
		}
		keys = append(keys, key)
	}
	return sketch, keys
}

func (s *Sketcher) read(text string) {
	const mostBytes = 16 * mostWords
	s.pieces = words.Pieces(s.pieces[:0], words.Composed(words.Cut(text, mostBytes)))
	most := len(s.hashes) + mostWords
	for _, p := range s.pieces {
		if p.Shape != words.Mark && len(s.hashes) < most {
			s.hashes = append(s.hashes, words.Mix(p.Hash, 1))
		}
	}
}

// Letters is the same for rows that differ only in case, spacing or punctuation.
func (s Sketch) Letters() uint64 { return binary.LittleEndian.Uint64(s[lettersAt:]) }

func (s Sketch) signature() [2]uint64 {
	return [2]uint64{binary.LittleEndian.Uint64(s), binary.LittleEndian.Uint64(s[8:])}
}

func agree(a, b [2]uint64) bool {
	return signatureBits-bits.OnesCount64(a[0]^b[0])-bits.OnesCount64(a[1]^b[1]) >= leastAgreeing
}

func (s Sketch) parts() (context, text []byte) {
	cut := wordsAt + 2*int(binary.LittleEndian.Uint16(s[contextSizeAt:]))
	return s[wordsAt:cut], s[cut:]
}

// IsNear reports whether 70% of the longer row's words are in the other, in order. Of pairs, that must hold for each of the two texts.
func (s Sketch) IsNear(other Sketch) bool {
	if s.Letters() == other.Letters() {
		return true
	}
	ownContext, own := s.parts()
	otherContext, others := other.parts()
	return len(own) > 0 && shareMost(own, others) && shareMost(ownContext, otherContext)
}

func shareMost(a, b []byte) bool {
	isMost := func(common int) bool { return 10*common >= 7*max(len(a), len(b))/2 }
	return isMost(min(len(a), len(b))/2) && isMost(commonWords(a, b))
}

// commonWords is the length of the longest common subsequence, by the bit-parallel method of Crochemore and others (2001).
func commonWords(a, b []byte) (common int) {
	wordAt := func(text []byte, i int) uint16 { return binary.LittleEndian.Uint16(text[2*i:]) }
	var room [64]uint64
	carries := slices.Grow(room[:0], len(b)/2)[:len(b)/2]
	for block := range slices.Chunk(a, 2*64) {
		// places is a small hash table of where each of the block's words stands.
		var places [128]struct {
			word uint16
			bits uint64
		}
		slotOf := func(word uint16) uint16 {
			slot := word % 128
			for places[slot].bits != 0 && places[slot].word != word {
				slot = (slot + 1) % 128
			}
			return slot
		}
		for i := range len(block) / 2 {
			slot := slotOf(wordAt(block, i))
			places[slot].word = wordAt(block, i)
			places[slot].bits |= 1 << i
		}
		unmatched := ^uint64(0)
		for j := range carries {
			matches := places[slotOf(wordAt(b, j))].bits
			var sum uint64
			sum, carries[j] = bits.Add64(unmatched, unmatched&matches, carries[j])
			unmatched = sum | unmatched&^matches
		}
		common += bits.OnesCount64(^unmatched)
	}
	return common
}
