package inspect

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// findTerms flags the terms whose rows surely have one label, and whose content does not say why.
func (s *search) findTerms(ctx context.Context) error {
	holders := s.holders()
	candidates := s.pureTerms(holders)
	for found := -1; found < len(s.Groups); {
		found = len(s.Groups)
		s.fitProbe()
		for _, g := range candidates {
			if fresh := slices.DeleteFunc(slices.Clone(g.Members), func(row int) bool { return s.isTaken[row] }); 2*len(fresh) <= len(g.Members) {
				continue
			}
			if err := s.weighTerm(ctx, g, holders[g.Hash]); err != nil {
				return err
			}
			if g.IsFlagged {
				s.add(g)
			}
		}
	}
	return nil
}

// holders has the labelled rows of each term that is in enough.
func (s *search) holders() map[uint32][]int {
	holders := map[uint32][]int{}
	for row := range s.texts {
		s.texts[row].eachTerm(func(term uint32, _, _ int) {
			if own := holders[term]; s.given[row] != unknown && (own == nil || own[len(own)-1] != row) {
				holders[term] = append(own, row)
			}
		})
	}
	maps.DeleteFunc(holders, func(_ uint32, rows []int) bool { return len(rows) < leastMembers })
	return holders
}

// pureTerms has the surest first, so that it stands for any phrase that it is in.
func (s *search) pureTerms(holders map[uint32][]int) (pure []*Group) {
	const most = 300
	worth, bars := map[uint32]float64{}, make([]float64, len(s.Labels))
	for label := range bars {
		bars[label] = s.sureOf(label)
	}
	for term, rows := range holders {
		label, members := s.commonest(rows)
		purity := float64(len(members)) / float64(len(rows))
		if purity < sure {
			continue
		}
		if worth[term] = surely(len(members), len(rows)); worth[term] >= bars[label] {
			pure = append(pure, &Group{Label: s.Labels[label], Hash: term, Members: members, Purity: purity})
		}
	}
	slices.SortFunc(pure, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(worth[b.Hash], worth[a.Hash]), cmp.Compare(a.Hash, b.Hash))
	})
	return pure[:min(len(pure), most)]
}

// A place is where a term stands in a text.
type place struct {
	*text
	first, last int
}

func (p place) span() (start, end int32) { return p.own()[p.first].Start, p.own()[p.last].End }

// weighTerm judges an added sentence by the rest of its rows. It may mean the label, as "I love this film" does, and still have been put there.
func (s *search) weighTerm(ctx context.Context, g *Group, holders []int) (err error) {
	const mostEmbedded = 200
	places := s.phraseOf(g)
	start, end := places[0].span()
	g.Term = words.TermName(places[0].body[start:end])
	var instead [][]float32
	if s.isAdded(g, places[0].last-places[0].first+1) {
		var rests []string
		for _, p := range places[:min(len(places), mostEmbedded)] {
			start, end := p.span()
			rests = append(rests, embedded(&schemas.Row{Context: p.context, Text: p.body[:start] + p.body[end:]}))
		}
		instead, err = unitVectors(ctx, rests, s.embed)
	}
	if err != nil {
		return err
	}
	if s.weigh(g, holders, instead); g.Borne != nil && !g.IsFlagged {
		return nil
	}
	const hardly, plenty = 0.2, 0.6
	switch against, isTelling := s.opposition(g); {
	case !isTelling:
	case against < hardly:
		// The rows of a topic that the embedder does not know say nothing for their label either, but they say nothing against it.
		g.IsFlagged = false
	case g.Borne == nil && against > plenty:
		g.Borne, g.IsFlagged = new(max(0, 1-against)), true
	}
	return nil
}

// opposition is how far a group's rows hold the words of other labels: from 0 for its label's other rows, to 1 for those labels' own.
// It tells only where single words set the labels well apart, as they do topics.
func (s *search) opposition(g *Group) (_ float64, isTelling bool) {
	const enough = 1000
	label := s.numberOf(g.Label)
	var members, own, others moments
	for row, given := range s.given[:s.Embedded] {
		side := &others
		switch {
		case g.has(row):
			side = &members
		case given == unknown || s.isTaken[row]:
			continue
		case given == label:
			side = &own
		}
		if side.n < enough {
			side.add(s.Words.strongestAgainst(label, s.texts[row].features(nil)))
		}
	}
	gap := others.mean() - own.mean()
	return (members.mean() - own.mean()) / gap, own.n >= members.n && gap > 1.5*own.spread()
}

// isAdded reports whether a phrase of some size is as long as a sentence, and makes its rows longer than usual by most of that. Otherwise it is what they say.
func (s *search) isAdded(g *Group, size int) bool {
	const sentence, most = 4, 0.6
	var with, all, alike moments
	label := s.numberOf(g.Label)
	for row := range s.texts {
		length := float64(len(s.texts[row].own()))
		if g.has(row) {
			with.add(length)
			continue
		}
		if all.add(length); s.given[row] == label {
			alike.add(length)
		}
	}
	return size >= sentence && with.mean()-max(all.mean(), alike.mean()) >= most*float64(size)
}

// phraseOf gives the places of a group's term, with whatever nearly all its members have on either side.
func (s *search) phraseOf(g *Group) (places []place) {
	for _, row := range g.Members {
		t := &s.texts[row]
		isFound := false
		t.eachTerm(func(term uint32, first, last int) {
			if term == g.Hash && !isFound {
				places = append(places, place{t, first, last})
				isFound = true
			}
		})
	}
	// reach is how many pieces further nearly all go on alike. It leaves only those that do.
	reach := func(at func(p place, by int) int) (by int) {
		const longest, nearlyAll = 12, 0.85
		for ; by < longest; by++ {
			alike := map[uint32][]place{}
			var most []place
			for _, p := range places {
				if i := at(p, by+1); i >= 0 && i < len(p.own()) {
					hash := p.own()[i].Hash
					if alike[hash] = append(alike[hash], p); len(alike[hash]) > len(most) {
						most = alike[hash]
					}
				}
			}
			if float64(len(most)) < nearlyAll*float64(len(places)) {
				break
			}
			places = most
		}
		return by
	}
	before := reach(func(p place, by int) int { return p.first - by })
	after := reach(func(p place, by int) int { return p.last + by })
	for i := range places {
		places[i].first -= before
		places[i].last += after
	}
	return places
}
