package inspect

import (
	"context"
	"slices"

	"github.com/drivel-go/drivel/internal/method/ridge"
	"github.com/drivel-go/drivel/schemas"
)

// A Judgement is what a guide makes of one row. A field that does not apply is nil.
type Judgement struct {
	// Doubt is the chance that its label is wrong. Suggested is its likeliest true label.
	Doubt     *float64
	Suggested *string
	// Strangeness is how unlike any other it is.
	Strangeness *float64
	IsOutlier   bool
	Group       *Group
}

// A suspect is some rows of one text, which need a closer look.
type suspect struct {
	rows    []int
	byWords []float32
}

// Judge gives one for each row.
func (g *Guide) Judge(ctx context.Context, rows []schemas.Row, embed Embed) ([]Judgement, error) {
	all := make([]Judgement, len(rows))
	var suspects []*suspect
	var texts []string
	byKey := map[uint64]*suspect{}
	var s screen
	for i := range rows {
		if !IsUsable(&rows[i]) || g.Words == nil {
			continue
		}
		key := keyOf(&rows[i])
		byWords, isSuspect := s.look(g, &rows[i], key, &all[i])
		if !isSuspect {
			continue
		}
		if byKey[key] == nil {
			byKey[key] = &suspect{byWords: slices.Clone(byWords)}
			suspects = append(suspects, byKey[key])
			texts = append(texts, embedded(&rows[i]))
		}
		byKey[key].rows = append(byKey[key].rows, i)
	}
	if len(suspects) == 0 {
		return all, nil
	}

	vectors, err := unitVectors(ctx, texts, embed)
	if err != nil {
		return nil, err
	}
	neighbours, err := nearest(ctx, g.basis(), vectors, false)
	if err != nil {
		return nil, err
	}
	var byProbe [][]float32
	if g.Labels != nil {
		byProbe = ridge.Products(vectors, 1, g.Reference.Probes)
	}
	for n, own := range suspects {
		for _, i := range own.rows {
			g.place(&all[i], strangeness(neighbours[n]))
			if g.Labels != nil {
				g.rule(&all[i], g.Full, rows[i].Label, g.Full.chances(opinions{own.byWords, byProbe[n], g.voteOf(neighbours[n])}, s.chances))
			}
		}
	}
	return all, nil
}

// A screen is the memory for a first look at rows.
type screen struct {
	text     text
	features []uint32
	vector   vector
	logits   []float32
	chances  []float64
}

// look judges a row without the embedder, and says whether that will not do.
func (s *screen) look(g *Guide, row *schemas.Row, key uint64, j *Judgement) (byWords []float32, isSuspect bool) {
	if s.logits == nil {
		s.logits, s.chances = make([]float32, len(g.Labels)), make([]float64, len(g.Labels))
	}
	place, isSampled := g.Sampled[key]
	s.text.read(row)
	isEmbedded := isSampled && int(place) < g.Embedded
	j.Group = s.groupOf(g, row.Label, place, isEmbedded)
	if isEmbedded {
		g.place(j, g.Strangeness[place])
		for label := range g.Labels {
			s.chances[label] = float64(g.Opinions[place][label])
		}
		g.rule(j, g.Full, row.Label, s.chances)
		return nil, false
	}

	novelty := g.noveltyOf(&s.text)
	j.Strangeness = new(max(0, min(g.OutlierBar, g.Line[0]+float64(g.Line[1]*novelty))))
	switch {
	case g.Labels == nil:
		return nil, novelty > g.NoveltyBar
	case isSampled:
		byWords = g.Opinions[place]
	default:
		s.features = s.text.features(s.features[:0])
		s.vector = g.Words.vectorOf(s.vector[:0], s.features)
		byWords = logitsOf(g.Words.Weights, s.vector, s.logits)
	}
	g.rule(j, g.Screen, row.Label, g.Screen.chances(opinions{byWords}, s.chances))
	return byWords, novelty > g.NoveltyBar || j.Doubt != nil && *j.Doubt > g.DoubtBar
}

func (g *Guide) place(j *Judgement, strangeness float64) {
	j.Strangeness = &strangeness
	j.IsOutlier = strangeness > g.OutlierBar
}

// rule suggests a label for a row that has none. It says nothing of one whose label is too rare to be judged.
func (g *Guide) rule(j *Judgement, by *jury, label string, chances []float64) {
	given := g.numberOf(label)
	if g.Labels == nil || given == unknown && label != "" {
		return
	}
	likeliest := slices.Index(chances, slices.Max(chances))
	if given != unknown {
		j.Doubt = new(by.doubt(given, chances))
		likeliest = given
	}
	if j.Doubt != nil && *j.Doubt > 0.5 {
		by.given(given, chances, chances)[given] = 0
		likeliest = slices.Index(chances, slices.Max(chances))
	}
	j.Suggested = &g.Labels[likeliest]
}
