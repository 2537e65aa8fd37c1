package inspect

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/method/ridge"
)

// findTerms flags the terms whose rows surely have one label, and whose content does not say why.
func (s *search) findTerms(ctx context.Context) error {
	holders := s.holders()
	s.fitProbe()
	outstanding, commonplace := s.pureTerms(holders)
	candidates := slices.Concat(outstanding, s.leastLikeTheirLabel(commonplace))
	for {
		found := len(s.Groups)
		for i, g := range candidates {
			if fresh := slices.DeleteFunc(slices.Clone(g.Members), func(row int) bool { return s.isTaken[row] }); 2*len(fresh) <= len(g.Members) {
				continue
			}
			standsOut := i < len(outstanding)
			if err := s.weighTerm(ctx, g, holders[g.Hash], standsOut); err != nil {
				return err
			}
			if g.IsFlagged {
				s.add(g)
			}
		}
		if len(s.Groups) == found {
			return nil
		}
		s.fitProbe()
	}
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
// An outstanding term's rows are clearly purer than any rows would be. A commonplace one's are pure only as most rows have that label.
func (s *search) pureTerms(holders map[uint32][]int) (outstanding, commonplace []*Group) {
	const most = 300
	var pure []*Group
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
		worth[term] = surely(len(members), len(rows))
		if worth[term] >= sure {
			pure = append(pure, &Group{Label: s.Labels[label], Hash: term, Members: members, Purity: purity})
		}
	}
	slices.SortFunc(pure, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(worth[b.Hash], worth[a.Hash]), cmp.Compare(a.Hash, b.Hash))
	})
	for _, g := range pure {
		if worth[g.Hash] >= bars[s.numberOf(g.Label)] {
			outstanding = append(outstanding, g)
		} else {
			commonplace = append(commonplace, g)
		}
	}
	return outstanding[:min(len(outstanding), most)], commonplace
}

// leastLikeTheirLabel takes groups of one label, and keeps the few whose content says least for it. The probe judges each row as if it had not seen it.
func (s *search) leastLikeTheirLabel(groups []*Group) []*Group {
	const most = 20
	if len(groups) == 0 {
		return nil
	}
	target := s.Reference.isOf(s.numberOf(groups[0].Label))
	fit := s.probe.Fit(target)
	opinions := make([]float64, s.Embedded)
	for row := range opinions {
		opinions[row] = ridge.HeldOut(ridge.Dot(fit, s.probe.Rows[row]), target[row], s.probe.Leverage(row))
	}
	likeness := map[*Group]float64{}
	for _, g := range groups {
		for _, row := range g.Members {
			likeness[g] += opinions[row] / float64(len(g.Members))
		}
	}
	slices.SortStableFunc(groups, func(a, b *Group) int { return cmp.Compare(likeness[a], likeness[b]) })
	return groups[:min(len(groups), most)]
}

// A place is where a term stands in a text.
type place struct {
	*text
	first, last int
}

func (p place) span() (start, end int32) { return p.own()[p.first].Start, p.own()[p.last].End }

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
