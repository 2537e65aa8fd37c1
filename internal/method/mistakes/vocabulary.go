package mistakes

import (
	"slices"

	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
)

// A vocabulary is the words and pairs of words of some rows.
type vocabulary struct {
	terms []term
	// rows has the numbers of each row's words that carry meaning.
	rows [][]int32
}

type term struct {
	// words are a word's own text, or the numbers of a pair's two.
	text          string
	first, second int32
	isStop        bool
	holders       []int32
}

// A shard is some rows, whose words have numbers of its own, so that shards can be cut into words side by side.
type shard struct {
	rows [][]int32
	// words are folded. Two spellings may fold to one.
	words  []string
	isStop []bool
	hashes []uint64
}

func newShard(rows []Row) (s shard) {
	numbers := map[string]int32{}
	for _, row := range rows {
		found := words.Split(row.Text)
		own := make([]int32, len(found))
		for i, w := range found {
			n, isKnown := numbers[w.Text]
			if !isKnown {
				n = int32(len(s.words))
				numbers[w.Text] = n
				folded := words.Fold(w.Text)
				s.words = append(s.words, folded)
				s.isStop = append(s.isStop, words.IsStop(folded) || len(folded) == 1)
				s.hashes = append(s.hashes, seed.Hash(0, folded))
			}
			own[i] = n
		}
		s.rows = append(s.rows, own)
	}
	return s
}

// pairBits choose a pair's counter.
const pairBits = 22

// pairAt gives the counter of the pair that ends at a place in a row. Two stop words make no pair.
func (s *shard) pairAt(row []int32, i int) (counter uint64, isPair bool) {
	if i == 0 || s.isStop[row[i-1]] && s.isStop[row[i]] {
		return 0, false
	}
	return (3*s.hashes[row[i-1]] + s.hashes[row[i]]) >> (64 - pairBits), true
}

// countPairs never counts too few, up to leastRows. Nearly all pairs are too rare to be worth a term.
func countPairs(shards []shard) []uint8 {
	counts := make([]uint8, 1<<pairBits)
	for _, s := range shards {
		for _, row := range s.rows {
			for i := range row {
				if at, isPair := s.pairAt(row, i); isPair {
					counts[at] = min(leastRows, counts[at]+1)
				}
			}
		}
	}
	return counts
}

func newVocabulary(rows []Row) *vocabulary {
	parts := slices.Collect(slices.Chunk(rows, len(rows)/pool.Size()+1))
	shards := make([]shard, len(parts))
	pool.Loop(len(parts), func(i int) { shards[i] = newShard(parts[i]) })
	counts := countPairs(shards)

	v := new(vocabulary)
	byText, byPair := map[string]int32{}, map[[2]int32]int32{}
	for _, s := range shards {
		numbers := slices.Repeat([]int32{-1}, len(s.words))
		for _, row := range s.rows {
			var meaningful []int32
			for i, own := range row {
				if numbers[own] < 0 {
					numbers[own] = enter(v, byText, s.words[own], term{text: s.words[own], isStop: s.isStop[own]})
				}
				n := numbers[own]
				if v.hold(n) && !s.isStop[own] {
					meaningful = append(meaningful, n)
				}
				if at, isPair := s.pairAt(row, i); isPair && counts[at] == leastRows {
					last := numbers[row[i-1]]
					v.hold(enter(v, byPair, [2]int32{last, n}, term{first: last, second: n}))
				}
			}
			v.rows = append(v.rows, meaningful)
		}
	}
	return v
}

// enter gives the number of a term, which it adds if that is new.
func enter[K comparable](v *vocabulary, known map[K]int32, key K, t term) int32 {
	n, isKnown := known[key]
	if !isKnown {
		n = int32(len(v.terms))
		known[key] = n
		v.terms = append(v.terms, t)
	}
	return n
}

// hold notes that the row which is being added has a term.
func (v *vocabulary) hold(n int32) (isNew bool) {
	t, row := &v.terms[n], int32(len(v.rows))
	if isNew = len(t.holders) == 0 || t.holders[len(t.holders)-1] != row; isNew {
		t.holders = append(t.holders, row)
	}
	return isNew
}

func (v *vocabulary) spell(t term) string {
	if t.text != "" {
		return t.text
	}
	first, second := v.terms[t.first].text, v.terms[t.second].text
	if words.IsUnspaced(first) && words.IsUnspaced(second) {
		return first + second
	}
	return first + " " + second
}

// leads has one for each term that is in enough rows, and in under half. A word comes before a pair that has the same rows.
// Stop words count, since errors often go with a negation or a question.
func (v *vocabulary) leads(listed []string) (leads []*Lead) {
	isListed := map[string]bool{}
	for _, word := range listed {
		isListed[words.TermName(word)] = true
	}
	for _, t := range v.terms {
		if len(t.holders) >= leastRows && 2*len(t.holders) < len(v.rows) {
			leads = append(leads, &Lead{Words: []string{v.spell(t)}, Rows: t.holders, isListed: isListed[v.spell(t)]})
		}
	}
	return leads
}
