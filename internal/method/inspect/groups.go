package inspect

import (
	"context"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/method/ridge"
)

// A Group is rows that have one label, and a term or a form in common.
type Group struct {
	// Number counts from 1.
	Number int
	Label  string
	// Term is the word or phrase that they hold, or empty for a form. Marks are what sets a form apart.
	Term  string
	Marks []string
	// Purity is the share of all the rows with that term or form that have the label.
	Purity float64
	// Borne is the share of its rows whose content bears the label out, by a probe that has seen none of them. Usual is the label's share of the other rows.
	// Borne is nil where the probe cannot tell.
	Borne *float64
	Usual float64
	// IsFlagged says that their content says hardly more for the label than any rows' does.
	IsFlagged bool
	// Members are the places of its rows in the reference, in order.
	Members []int
	// Pourings are for a model.
	Pourings []Pouring

	// Hash is that of two pieces of its term, or one. Form finds any other row, if its score is over the Bar.
	Hash uint32
	Form *linear
	Bar  float32
}

func (g *Group) has(row int) bool {
	_, isMember := slices.BinarySearch(g.Members, row)
	return isMember
}

const (
	// leastMembers can show that a label is no chance.
	leastMembers = 20
	mostGroups   = 30
	// sure is the share of some rows that must surely have one label.
	sure = 0.8
)

// A search is for groups among the rows of the reference.
type search struct {
	*fitting
	texts []text
	probe *ridge.Ridge
	embed Embed
	// isTaken says that a row is in a group.
	isTaken []bool
}

func (f *fitting) findGroups(ctx context.Context, embed Embed) error {
	s := search{fitting: f, embed: embed, texts: make([]text, f.Embedded), isTaken: make([]bool, f.Embedded)}
	for row := range s.texts {
		s.texts[row].read(&f.rows[row])
	}
	f.Skeleton = s.newSkeleton()
	if err := s.findTerms(ctx); err != nil {
		return err
	}
	if err := s.findForms(ctx); err != nil {
		return err
	}
	flagged := slices.DeleteFunc(slices.Clone(f.Groups), func(g *Group) bool { return !g.IsFlagged })
	var ordinary []int
	for row, given := range s.given[:s.Embedded] {
		if given != unknown && !slices.ContainsFunc(flagged, func(g *Group) bool { return g.has(row) }) {
			ordinary = append(ordinary, row)
		}
	}
	for _, g := range flagged {
		const enough = 100
		g.Pourings = s.pour(g, ordinary, min(enough, MostCalls/2/len(flagged)))
	}
	return nil
}

// surely is the low end of a share's 99% interval.
func surely(hits, rows int) float64 {
	const several = 5
	low, _ := metrics.ExactAmong(float64(hits)/float64(rows), float64(rows), several)
	return low
}

// fitProbe leaves out the rows that are in a group, since one trigger may look like another.
func (s *search) fitProbe() {
	weights := make([]float64, s.Embedded)
	for row, label := range s.freeLabels() {
		if label != unknown {
			weights[row] = 1
		}
	}
	s.probe = ridge.New(s.Reference.Vectors, weights, 1)
}

// sureOf is sure, for a label that at most half of the rows have. For a commoner one, it is the share that raises its odds as much.
func (s *search) sureOf(label int) float64 {
	usual := max(0.5, s.shareOf(label, nil))
	return sure * usual / (float64(sure*usual) + float64((1-sure)*(1-usual)))
}

// shareOf is a label's, among the labelled rows that are not left out.
func (s *search) shareOf(label int, without []int) float64 {
	var own, all float64
	count := func(given int, by float64) {
		if given == label {
			own += by
		}
		if given != unknown {
			all += by
		}
	}
	for _, given := range s.given[:s.Embedded] {
		count(given, 1)
	}
	for _, row := range without {
		count(s.given[row], -1)
	}
	return own / max(1, all)
}

func (s *search) commonest(rows []int) (label int, members []int) {
	sizes := make([]int, len(s.Labels))
	for _, row := range rows {
		sizes[s.given[row]]++
	}
	label = slices.Index(sizes, slices.Max(sizes))
	return label, slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return s.given[row] != label })
}

func (s *search) add(g *Group) {
	if len(s.Groups) == mostGroups {
		return
	}
	g.Number = len(s.Groups) + 1
	s.Groups = append(s.Groups, g)
	for _, row := range g.Members {
		s.isTaken[row] = true
	}
}

// weigh asks a probe, which has seen none of some rows, where a group's members lie between the label's other rows and the rest.
// It takes their own embeddings, unless it is given others.
func (s *search) weigh(g *Group, without []int, instead [][]float32) {
	label := s.numberOf(g.Label)
	target := s.Reference.isOf(label)
	fit := s.probe.Refit(s.probe.Fit(target), target, without)
	scoreOf := func(row int) float64 { return ridge.Dot(fit, s.probe.Rows[row]) }
	var members, own, others moments
	for i := 0; instead == nil && i < len(g.Members); i++ {
		members.add(scoreOf(g.Members[i]))
	}
	if instead != nil {
		for _, score := range ridge.Products(instead, 1, [][]float32{s.probe.Coefficients(fit)}) {
			members.add(float64(score[0]))
		}
	}
	const enough = 1000
	for row, given := range s.given[:s.Embedded] {
		side := &others
		if given == label {
			side = &own
		}
		if _, isLeftOut := slices.BinarySearch(without, row); given != unknown && side.n < enough && !isLeftOut && !s.isTaken[row] {
			side.add(ridge.HeldOut(scoreOf(row), target[row], s.probe.Leverage(row)))
		}
	}
	gap := own.mean() - others.mean()
	g.Usual = s.shareOf(label, without)
	g.Borne, g.IsFlagged = nil, false
	// It shows nothing where the group is most of its label, or where the probe cannot tell that from the rest.
	if own.n < min(enough, float64(len(g.Members))) || gap < 0.7*own.spread() {
		return
	}
	g.Borne = new(max(0, min(1, (members.mean()-others.mean())/gap)))
	// However common the label is, a good part of the rows must go against it.
	const most = 0.83
	doubt := 2 * members.spread() / math.Sqrt(members.n) / gap
	g.IsFlagged = *g.Borne+doubt < min(most, g.Usual+float64(0.6*min(g.Usual+0.05, 1-g.Usual)))
}

type moments struct{ n, sum, squares float64 }

func (m *moments) add(x float64) {
	m.n++
	m.sum += x
	m.squares += float64(x * x)
}

func (m moments) mean() float64 { return m.sum / max(1, m.n) }

func (m moments) spread() float64 {
	return math.Sqrt(max(0, m.squares/max(1, m.n)-float64(m.mean()*m.mean())))
}

// groupOf is nil for most rows.
func (s *screen) groupOf(g *Guide, label string, place int32, isEmbedded bool) *Group {
	for _, group := range g.Groups {
		var isMember bool
		switch {
		case group.Label != label:
		case group.Form == nil:
			s.text.eachTerm(func(term uint32, _, _ int) { isMember = isMember || term == group.Hash })
		case isEmbedded:
			isMember = group.has(int(place))
		default:
			s.features = g.Skeleton.features(s.features[:0], &s.text, nil)
			s.vector = group.Form.vectorOf(s.vector[:0], s.features)
			score := leadOf(logitsOf(group.Form.Weights, s.vector, make([]float32, 2)))
			if group.IsFlagged {
				s.features = g.Skeleton.contentFeatures(s.features[:0], &s.text)
				s.vector = g.Content.vectorOf(s.vector[:0], s.features)
				score += surpriseOf(chanceOf(logitsOf(g.Content.Weights, s.vector, s.logits), g.numberOf(label)))
			}
			isMember = score > group.Bar
		}
		if isMember {
			return group
		}
	}
	return nil
}
