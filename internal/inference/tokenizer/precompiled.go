package tokenizer

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// A charMap is SentencePiece's compiled normaliser: a double-array trie whose
// leaves point into NUL-terminated replacements.
type charMap struct{ trie, replacements []byte }

func precompiled(data []byte) (normalizer, error) {
	if len(data) == 0 {
		return inTurn(), nil
	}
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return nil, errors.New("the precompiled character map is cut short")
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return charMap{data[4:end], data[end:]}.apply, nil
}

func (m charMap) unit(at uint32) uint32 {
	if int(at) >= len(m.trie)/4 {
		return 1 << 31 // matches no byte
	}
	return binary.LittleEndian.Uint32(m.trie[4*at:])
}

// find gives the replacement of the shortest prefix of s that has one, as Hugging Face does.
func (m charMap) find(s string) (string, bool) {
	offset := func(unit uint32) uint32 { return unit >> 10 << (unit >> 6 & 8) }
	at := offset(m.unit(0))
	for i := 0; i < len(s) && s[i] != 0; i++ {
		at ^= uint32(s[i])
		unit := m.unit(at)
		if unit&(1<<31|0xff) != uint32(s[i]) {
			break
		}
		if at ^= offset(unit); unit&(1<<8) != 0 {
			replacement, _, _ := bytes.Cut(m.replacements[min(int(m.unit(at)&^(1<<31)), len(m.replacements)):], []byte{0})
			return string(replacement), true
		}
	}
	return "", false
}

// apply looks up a short grapheme whole, and otherwise each of its characters.
func (m charMap) apply(text []char) []char {
	out := make([]char, 0, len(text))
	for g := graphemes.FromString(spell(text)); g.Next(); {
		cluster := text[:utf8.RuneCountInString(g.Value())]
		text = text[len(cluster):]
		if to, ok := m.find(g.Value()); ok && len(g.Value()) < 6 {
			out = rewrite(out, to, cluster)
			continue
		}
		for i, c := range cluster {
			if to, ok := m.find(string(c.r)); ok {
				out = rewrite(out, to, cluster[i:i+1])
			} else {
				out = append(out, c)
			}
		}
	}
	return out
}
