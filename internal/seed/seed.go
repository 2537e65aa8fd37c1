// Package seed derives all randomness from a run's seed and the data, so that
// nothing depends on the order in which work is done.
package seed

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/cespare/xxhash/v2"
)

// Hash mixes a seed with some strings. The first should name the purpose.
func Hash(seed uint64, parts ...string) uint64 {
	var d xxhash.Digest
	d.ResetWithSeed(seed)
	var length [8]byte
	for _, part := range parts {
		binary.LittleEndian.PutUint64(length[:], uint64(len(part)))
		_, _ = d.Write(length[:])
		_, _ = d.WriteString(part)
	}
	return d.Sum64()
}

// Rand is a generator seeded from Hash.
func Rand(seed uint64, parts ...string) *rand.Rand {
	return rand.New(rand.NewPCG(Hash(seed, parts...), Hash(^seed, parts...)))
}

// Mix scatters a number, such as a row's index, by the finaliser of SplitMix64. No two numbers get the same.
func Mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
