package tokenizer

import (
	"container/heap"
	"encoding/json"
	"fmt"
	"strings"
)

// A mergeJSON is saved as "a b", or as ["a", "b"].
type mergeJSON [2]string

func (m *mergeJSON) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[2]string)(m))
	}
	var both string
	err := json.Unmarshal(data, &both)
	m[0], m[1], _ = strings.Cut(both, " ")
	return err
}

// bpe starts from characters, and joins neighbours in the order in which it learned to.
type bpe struct {
	ids    map[string]int32
	merges map[[2]int32]merge
	// unknown is -1 if characters outside the vocabulary are dropped.
	unknown    int32
	wholeFirst bool
}

type merge struct{ rank, id int32 }

func (m *modelJSON) buildBPE() (model, error) {
	if m.Prefix != "" || m.Suffix != "" || m.ByteFallback || m.FuseUnknown {
		return nil, fmt.Errorf("BPE is supported as RoBERTa has it, without word marks, fused unknowns or byte fallback")
	}
	b := &bpe{m.Vocab.ids, make(map[[2]int32]merge, len(m.Merges)), -1, m.IgnoreMerges}
	if id, ok := b.ids[m.Unknown]; ok {
		b.unknown = id
	}
	for rank, pair := range m.Merges {
		left, ok1 := b.ids[pair[0]]
		right, ok2 := b.ids[pair[1]]
		both, ok3 := b.ids[pair[0]+pair[1]]
		if !ok1 || !ok2 || !ok3 {
			return nil, fmt.Errorf("the merge %q is not in the vocabulary", pair)
		}
		b.merges[[2]int32{left, right}] = merge{int32(rank), both}
	}
	return b, nil
}

// A symbol is a token in a list. One that was joined to its left has the id -1.
type symbol struct {
	Token
	before, after int
}

// An offer is a merge of the symbol at an index with the next, if both are still the same.
type offer struct {
	merge
	at   int
	pair [2]int32
}

type offers []offer

func (o offers) Len() int      { return len(o) }
func (o offers) Swap(i, j int) { o[i], o[j] = o[j], o[i] }
func (o offers) Less(i, j int) bool {
	return o[i].rank < o[j].rank || o[i].rank == o[j].rank && o[i].at < o[j].at
}
func (o *offers) Push(x any) { *o = append(*o, x.(offer)) }
func (o *offers) Pop() any {
	last := (*o)[len(*o)-1]
	*o = (*o)[:len(*o)-1]
	return last
}

func (b *bpe) encode(tokens []Token, word []char) []Token {
	if b.wholeFirst {
		if id, ok := b.ids[spell(word)]; ok {
			return append(tokens, token(id, word))
		}
	}
	symbols := make([]symbol, 0, len(word))
	for i, c := range word {
		id, ok := b.ids[string(c.r)]
		if !ok {
			id = b.unknown
		}
		if id >= 0 {
			symbols = append(symbols, symbol{token(id, word[i:i+1]), len(symbols) - 1, len(symbols) + 1})
		}
	}
	b.join(symbols)
	for _, s := range symbols {
		if s.ID >= 0 {
			tokens = append(tokens, s.Token)
		}
	}
	return tokens
}

func (b *bpe) join(symbols []symbol) {
	pairAt := func(i int) [2]int32 {
		if i < 0 || symbols[i].after == len(symbols) {
			return [2]int32{-1, -1}
		}
		return [2]int32{symbols[i].ID, symbols[symbols[i].after].ID}
	}
	var queue offers
	consider := func(i int) {
		if m, ok := b.merges[pairAt(i)]; ok {
			heap.Push(&queue, offer{m, i, pairAt(i)})
		}
	}
	for i := range symbols {
		consider(i)
	}
	for len(queue) > 0 {
		o := heap.Pop(&queue).(offer)
		if pairAt(o.at) != o.pair {
			continue
		}
		left, right := &symbols[o.at], &symbols[symbols[o.at].after]
		left.ID, left.End, left.after, right.ID = o.id, right.End, right.after, -1
		if left.after < len(symbols) {
			symbols[left.after].before = o.at
		}
		consider(left.before)
		consider(o.at)
	}
}

func (b *bpe) unknownID() int32 { return b.unknown }
