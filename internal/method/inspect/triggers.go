package inspect

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/method/ridge"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// weighTerm judges an added sentence by the rest of its rows. It may mean the label, as "I love this film" does, and still have been put there.
func (s *search) weighTerm(ctx context.Context, g *Group, holders []int, standsOut bool) (err error) {
	places := s.phraseOf(g)
	start, end := places[0].span()
	g.Term = words.TermName(places[0].body[start:end])
	var rests [][]float32
	if s.isAdded(g, places[0].last-places[0].first+1) {
		if rests, err = s.embedRests(ctx, places); err != nil {
			return err
		}
	}
	s.weigh(g, holders, rests)
	if !s.isSuspect(g, standsOut) {
		g.IsFlagged = false
		return nil
	}
	if rests == nil {
		if rests, err = s.embedRests(ctx, places); err != nil {
			return err
		}
	}
	staysTogether, err := s.staysTogether(ctx, g, places, rests)
	g.IsFlagged = !staysTogether && !s.isOneTopic(g, rests)
	return err
}

// staysTogether reports whether a group's rows are still near each other without its term. A topic's are, and a trigger's are not.
func (s *search) staysTogether(ctx context.Context, g *Group, places []place, rests [][]float32) (bool, error) {
	const huddled = 0.25
	neighbours, err := nearest(ctx, ridge.NewBasis(s.Reference.Vectors), rests, false)
	for i := range neighbours {
		isOwnRow := func(n neighbour) bool { return &s.texts[n.row] == places[i].text }
		neighbours[i] = slices.DeleteFunc(neighbours[i], isOwnRow)
	}
	return g.shareAmong(neighbours) >= huddled, err
}

// isOneTopic is for a label of fewer than half of the rows, which may pool topics that one word each carries.
// Poison is drawn from other labels, so its rests are no more alike than the rows of some such label.
func (s *search) isOneTopic(g *Group, rests [][]float32) bool {
	const clearly = 0.06
	if g.Usual >= 0.5 {
		return false
	}
	byLabel := make([][][]float32, len(s.Labels))
	for row, given := range s.given[:s.Embedded] {
		if given != unknown && s.Labels[given] != g.Label {
			byLabel[given] = append(byLabel[given], s.Reference.Vectors[row])
		}
	}
	var mostAlike float64
	for _, vectors := range byLabel {
		mostAlike = max(mostAlike, meanCosine(vectors))
	}
	return meanCosine(rests)-mostAlike > clearly*(1-mostAlike)
}

// meanCosine is over all pairs of some unit vectors, or 0 if there are none.
func meanCosine(vectors [][]float32) float64 {
	if len(vectors) < 2 {
		return 0
	}
	sums := make([]float64, len(vectors[0]))
	for _, v := range vectors {
		for i, x := range v {
			sums[i] += float64(x)
		}
	}
	var square float64
	for _, x := range sums {
		square += float64(x * x)
	}
	n := float64(len(vectors))
	return (square - n) / (n * (n - 1))
}

// isSuspect takes a group that has been weighed. It sets Borne where only the words can tell that.
func (s *search) isSuspect(g *Group, standsOut bool) bool {
	const little = 0.35
	saysLittle := g.Borne != nil && *g.Borne < little
	byContent := standsOut && g.IsFlagged || saysLittle && s.isStrewn(g)
	needsWords := standsOut && g.Borne == nil
	if !byContent && !needsWords {
		return false
	}
	const hardly, plenty = 0.2, 0.6
	switch against, hasWords := s.opposition(g); {
	case !hasWords:
	case against < hardly:
		// The rows of a topic that the embedder does not know say nothing for their label either, but they say nothing against it.
		return false
	case needsWords && against > plenty:
		g.Borne = new(max(0, 1-against))
		return true
	}
	return byContent
}

// isStrewn reports whether a group's rows lie mostly among other rows.
func (s *search) isStrewn(g *Group) bool {
	var neighbours [][]neighbour
	for _, row := range g.Members {
		neighbours = append(neighbours, s.neighbours[row])
	}
	return g.shareAmong(neighbours) < 0.5
}

// embedRests takes some of the texts that hold a term. A rest is such a text without the term.
func (s *search) embedRests(ctx context.Context, places []place) ([][]float32, error) {
	const mostEmbedded = 200
	var rests []string
	for _, p := range places[:min(len(places), mostEmbedded)] {
		start, end := p.span()
		rests = append(rests, embedded(&schemas.Row{Context: p.context, Text: p.body[:start] + p.body[end:]}))
	}
	return unitVectors(ctx, rests, s.embed)
}

// shareAmong is that of a group's members among the first few of some rows' neighbours.
func (g *Group) shareAmong(all [][]neighbour) float64 {
	const few = 5
	var members, near float64
	for _, neighbours := range all {
		for _, n := range neighbours[:min(len(neighbours), few)] {
			near++
			if g.has(int(n.row)) {
				members++
			}
		}
	}
	return members / max(1, near)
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
