// Package bucket brings together the records that have one hash, however many there are. A DoFn scatters
// them in blocks, Beam groups those by bucket, and another DoFn gathers each bucket, which fits in memory.
package bucket

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/gob"
	"math/bits"
	"slices"

	"github.com/drivel-go/drivel/internal/coder"
	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/internal/shelf"
)

// Params travel with both DoFns.
type Params struct {
	// Bits of a hash choose its bucket.
	Bits int
	// Spill, if it has a Location, takes the blocks, and the shuffle carries only their keys. That is for Prism, which holds a shuffle in memory.
	Spill shelf.Shelf
	// Held, if not 0, is how many records a Scatter holds at once, over all its buckets.
	Held int
}

const (
	// recordsEach is about what a bucket holds, until there are as many as mostBits make.
	recordsEach = 1 << 17
	mostBits    = 9
	usuallyHeld = 1 << 17
)

// For is about so many records. Only a local runner spills.
func For(records int64, isRemote bool, spill shelf.Shelf) Params {
	p := Params{Bits: min(mostBits, bits.Len64(uint64(records/recordsEach)))}
	if !isRemote {
		p.Spill = spill
	}
	return p
}

// A Block is some of a bucket's records, or the key under which they are committed.
type Block struct {
	Data []byte
	Key  string
}

func init() { coder.Register(Block{}) }

// A Scatter holds records until they fill a block. Its zero value is ready.
type Scatter[T any] struct{ held map[int64][]T }

// Add puts a record in its hash's bucket.
func (s *Scatter[T]) Add(ctx context.Context, p Params, hash uint64, record T, emit func(int64, Block)) error {
	if s.held == nil {
		s.held = map[int64][]T{}
	}
	number := int64(hash % (1 << p.Bits))
	s.held[number] = append(s.held[number], record)
	if len(s.held[number]) < cmp.Or(p.Held, usuallyHeld)>>p.Bits {
		return nil
	}
	return s.send(ctx, p, number, emit)
}

// Flush is for the end of a bundle.
func (s *Scatter[T]) Flush(ctx context.Context, p Params, emit func(int64, Block)) error {
	for number, records := range s.held {
		if len(records) == 0 {
			continue
		}
		if err := s.send(ctx, p, number, emit); err != nil {
			return err
		}
	}
	s.held = nil
	return nil
}

func (s *Scatter[T]) send(ctx context.Context, p Params, number int64, emit func(int64, Block)) error {
	block, err := BlockOf(ctx, p, s.held[number])
	clear(s.held[number])
	s.held[number] = s.held[number][:0]
	if err == nil {
		emit(number, block)
	}
	return err
}

// BlockOf puts some records in one.
func BlockOf[T any](ctx context.Context, p Params, records []T) (Block, error) {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(records); err != nil || p.Spill.Location == "" {
		return Block{Data: encoded.Bytes()}, err
	}
	key := "blocks/" + rand.Text()
	return Block{Key: key}, p.Spill.Put(ctx, key, encoded.Bytes())
}

// Records gives those of a block.
func Records[T any](ctx context.Context, p Params, block Block) (records []T, _ error) {
	if block.Key != "" {
		if err := p.Spill.Get(ctx, block.Key, &block.Data); err != nil {
			return nil, err
		}
	}
	err := gob.NewDecoder(bytes.NewReader(block.Data)).Decode(&records)
	return records, err
}

// Gather gives a bucket's records, in no order.
func Gather[T any](ctx context.Context, p Params, blocks func(*Block) bool) ([]T, error) {
	all := coder.Collect(blocks)
	records := make([][]T, len(all))
	err := pool.Spread(ctx, len(all), pool.Size(), func(ctx context.Context, i int) (err error) {
		records[i], err = Records[T](ctx, p, all[i])
		return err
	})
	return slices.Concat(records...), err
}
