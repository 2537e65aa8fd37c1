package mistakes

import "github.com/drivel-go/drivel/internal/words"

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

func newVocabulary(rows []Row) *vocabulary {
	v := &vocabulary{rows: make([][]int32, len(rows))}
	bySpelling, byPair := map[string]int32{}, map[[2]int32]int32{}
	enter := func(t term) int32 {
		v.terms = append(v.terms, t)
		return int32(len(v.terms) - 1)
	}
	numberOf := func(spelling string) int32 {
		n, isKnown := bySpelling[spelling]
		if isKnown {
			return n
		}
		folded := words.Fold(spelling)
		if n, isKnown = bySpelling[folded]; !isKnown {
			n = enter(term{text: folded, isStop: words.IsStop(folded) || len(folded) == 1})
			bySpelling[folded] = n
		}
		bySpelling[spelling] = n
		return n
	}
	hold := func(n int32, row int) (isNew bool) {
		t := &v.terms[n]
		if isNew = len(t.holders) == 0 || t.holders[len(t.holders)-1] != int32(row); isNew {
			t.holders = append(t.holders, int32(row))
		}
		return isNew
	}
	for row := range rows {
		last := int32(-1)
		for _, w := range words.Split(rows[row].Text) {
			n := numberOf(w.Text)
			if hold(n, row) && !v.terms[n].isStop {
				v.rows[row] = append(v.rows[row], n)
			}
			if last >= 0 && (!v.terms[last].isStop || !v.terms[n].isStop) {
				pair, isKnown := byPair[[2]int32{last, n}]
				if !isKnown {
					pair = enter(term{first: last, second: n})
					byPair[[2]int32{last, n}] = pair
				}
				hold(pair, row)
			}
			last = n
		}
	}
	return v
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
func (v *vocabulary) leads(listed []string) (leads []*Lead) {
	isListed := map[string]bool{}
	for _, word := range listed {
		isListed[words.TermName(word)] = true
	}
	for _, t := range v.terms {
		if !t.isStop && len(t.holders) >= leastRows && 2*len(t.holders) < len(v.rows) {
			leads = append(leads, &Lead{Words: []string{v.spell(t)}, Rows: t.holders, isListed: isListed[v.spell(t)]})
		}
	}
	return leads
}
