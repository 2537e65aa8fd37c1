package shortcuts

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/schemas"
)

// Candidates are what the rounds start from.
type Candidates struct {
	Labels []string
	Terms  []Candidate
	// Rows are the sample, and All counts the whole input.
	Rows     []schemas.Row
	All      Count
	Coverage schemas.Coverage
}

// A Candidate is a term that is to be tried.
type Candidate struct {
	Term
	Count
	// Association is how surely its rows go with one gold label. It is 0 if no label has most of them.
	Association float64 `json:",omitempty"`
}

// leastPhraseRows is the fewest rows that make a run of tokens a phrase.
const leastPhraseRows = 5

// priority decides which candidates a budget leaves out. It is 0 for a term that is no candidate.
func (c Candidate) priority() float64 {
	const ofKnownWord = 1.5 // between a word of one row and a word of two
	rows := float64(c.Rows)
	switch {
	case c.Listed:
		return math.MaxFloat64
	case c.Form == Word && c.Known:
		return max(rows, ofKnownWord)
	case c.Form == Word:
		return rows
	case c.Rows >= leastPhraseRows && !c.Respelling:
		return rows / leastPhraseRows
	case c.Known:
		return 0.5
	}
	return 0
}

// association is the log-likelihood ratio of a term's commonest gold label.
func association(of, all Count) float64 {
	for _, gold := range of.Gold {
		share, usual := of.shareOf(gold.Label), all.shareOf(gold.Label)
		if gold.Rows >= leastPhraseRows && share >= 0.7 && share > usual {
			return float64(gold.Rows) * fmath.Log(share/usual)
		}
	}
	return 0
}

// Choose keeps the nominees that the budget has room for: the user's, those that go with a label, and then the commonest.
func (s Settings) Choose(n Nominees, counts []Count) Candidates {
	c := Candidates{Labels: n.Labels, Rows: n.Rows, All: counts[len(n.Terms)]}
	var found []Candidate
	for i, t := range n.Terms {
		if candidate := (Candidate{t, counts[i], association(counts[i], c.All)}); candidate.priority() > 0 {
			found = append(found, candidate)
		}
	}
	room := s.roomIn(inLargeGroups)
	var associations []float64
	for _, f := range found {
		associations = append(associations, f.Association)
	}
	slices.Sort(associations)
	leading := 0.0
	if len(found) > room/10 {
		leading = associations[len(found)-1-room/10]
	}
	priority := func(c Candidate) float64 {
		if c.Association > leading && !c.Listed {
			return math.MaxFloat32
		}
		return c.priority()
	}
	slices.SortStableFunc(found, func(a, b Candidate) int { return cmp.Compare(priority(b), priority(a)) })
	c.Terms = slices.Clone(found[:min(len(found), room)])
	c.Coverage = coverageOf(n, found, len(c.Terms))
	c.Coverage.PairRows = leastPairRows * c.All.Rows / int64(max(1, len(n.Rows)))
	return c
}

// coverageOf is for a search that tries only so many of the candidates that were found.
func coverageOf(n Nominees, found []Candidate, tried int) schemas.Coverage {
	c := schemas.Coverage{
		Candidates: int64(len(found)), Tried: int64(tried),
		WordRows: n.WordRows, PhraseRows: max(n.PhraseRows, leastPhraseRows),
	}
	count := func(all, ofTried *int64, i int) {
		*all++
		if i < tried {
			*ofTried++
		}
	}
	for i, f := range found {
		if f.Listed {
			count(&c.Listed, &c.ListedTried, i)
		}
		if f.Known && f.Form == Word {
			count(&c.Vocabulary, &c.VocabularyTried, i)
		}
		switch {
		case i < tried, f.Respelling:
		case f.Form == Word:
			c.WordRows = max(c.WordRows, f.Rows+1)
		case f.Form == Phrase:
			c.PhraseRows = max(c.PhraseRows, f.Rows+1)
		}
	}
	return c
}

// Check is an error if there is too little to search.
func (c Candidates) Check() error {
	if len(c.Rows) < LeastRows {
		return fault.TooLittle("too few rows to look for shortcuts: it takes %d different texts, and these rows have %d; "+
			"give more of them, at best the training set, and raise any --sample", LeastRows, len(c.Rows))
	}
	if len(c.Terms) == 0 {
		return fault.TooLittle("the texts have no word of up to %d bytes to try; check --text-column, or name some with --words", LongestTerm)
	}
	if c.Coverage.ListedTried < c.Coverage.Listed {
		remedy := "shorten the list"
		if budget := BudgetFor(c.Coverage.Listed); budget > 0 {
			remedy = fmt.Sprintf("raise it to %d, or %s", budget, remedy)
		}
		return fault.Flag("budget", "has room for only %d of the %d lines of --words; %s", c.Coverage.ListedTried, c.Coverage.Listed, remedy)
	}
	return nil
}
