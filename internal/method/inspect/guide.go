// Package inspect finds what is wrong with a dataset: wrong labels, outliers, and groups whose label follows their form.
//
// A Guide is fitted once, on a bounded sample, and then judges any number of rows. No opinion of a row has seen that row's label.
// There are three: a regression on its words, another on its embedding, and the labels of its nearest rows.
// Beyond the rows that the guide has embedded, the first screens them all, and only the suspects are embedded.
package inspect

import (
	"bytes"
	"context"
	"encoding/gob"
	"maps"
	"slices"
	"sync"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/method/ridge"
	"github.com/drivel-go/drivel/internal/packed"
	"github.com/drivel-go/drivel/schemas"
)

// An Embed gives a vector for each text.
type Embed func(ctx context.Context, texts []string) ([][]float32, error)

// Settings size a guide.
type Settings struct {
	// Rows counts those of the dataset.
	Rows int64
	// Embedded is the most sentences that its reference has. It has fewer long texts.
	Embedded int
}

const (
	// LeastRows of different texts can show an outlier.
	LeastRows = 50
	// LeastEach of a label can teach what it means.
	LeastEach = 8
	// sentenceBytes is what each of the embedded may hold, on average.
	sentenceBytes = 150
)

// A Guide is all that is needed to judge a row.
type Guide struct {
	Facts
	// Labels are those that are judged. There are none, or two or more.
	Labels []string
	// Sampled has the place of each text of the sample, by its key. Those of the reference come first.
	Sampled map[uint64]int32
	// Opinions are those of each row of the sample: its chances if it is in the reference, and otherwise what its words say.
	Opinions packed.Vectors
	// Strangeness is that of each row of the reference.
	Strangeness []float64

	Words     *linear
	Reference reference
	// Full hears all three opinions, and Screen only the first.
	Full, Screen *jury
	// A row outside the reference is embedded if the screen doubts it by DoubtBar, or if its words are as novel as NoveltyBar.
	DoubtBar, NoveltyBar float64
	// Line gives strangeness from novelty, for the others. One as strange as OutlierBar is an outlier.
	Line       [2]float64
	OutlierBar float64

	// Content is a regression on the words that the Skeleton blanks.
	Skeleton skeleton
	Content  *linear
	Groups   []*Group

	basis func() *ridge.Basis
}

// Facts are what a reader may want to know of a guide.
type Facts struct {
	// Texts were in its sample, and Embedded in its reference.
	Texts, Embedded int
	// Rare are the labels that have too few rows to be judged. TooMany says that there are over MostLabels.
	Rare      []string
	TooMany   bool
	HasLabels bool
	// Of the reference's rows, so many have a label that was Judged, and so many of those a likelier one by the opinions alone.
	Judged, Disputed int
}

// An Outline is the small part of a guide.
type Outline struct {
	Facts
	Labels []string
	Groups []Group
}

// Outline leaves out what finds a group's rows.
func (g *Guide) Outline() Outline {
	o := Outline{Facts: g.Facts, Labels: g.Labels}
	for _, group := range g.Groups {
		o.Groups = append(o.Groups, *group)
		o.Groups[len(o.Groups)-1].Form = nil
	}
	return o
}

// Encode is for Decode.
func (g *Guide) Encode() ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(g)
	return data.Bytes(), err
}

// Decode gives a guide that is safe for concurrent use.
func Decode(data []byte) (*Guide, error) {
	g := newGuide()
	return g, gob.NewDecoder(bytes.NewReader(data)).Decode(g)
}

func newGuide() *Guide {
	g := new(Guide)
	g.basis = sync.OnceValue(func() *ridge.Basis { return ridge.NewBasis(g.Reference.Vectors) })
	return g
}

// A fitting is a guide under way.
type fitting struct {
	*Guide
	rows  []schemas.Row
	given []int
	// novelty is that of each row, and neighbours are those of the reference's.
	novelty    []float64
	neighbours [][]neighbour
}

// Fit takes the Sample of a Draw.
func Fit(ctx context.Context, sample []schemas.Row, s Settings, embed Embed) (*Guide, error) {
	f := fitting{Guide: newGuide(), rows: sample}
	f.Texts = len(sample)
	f.chooseLabels()
	if len(sample) < LeastRows {
		f.Labels = nil
		return f.Guide, nil
	}
	features := make([][]uint32, len(f.rows))
	f.Sampled = map[uint64]int32{}
	var t text
	for i := range f.rows {
		f.Sampled[keyOf(&f.rows[i])] = int32(i)
		features[i] = t.read(&f.rows[i]).features(nil)
	}
	var vectors []vector
	f.Words, vectors = newLinear(features, max(1, len(f.Labels)))
	for i := range f.rows {
		f.novelty = append(f.novelty, f.noveltyOf(t.read(&f.rows[i])))
	}
	if err := f.embedReference(ctx, s.Embedded, embed); err != nil {
		return nil, err
	}
	f.fitOutliers()
	if f.Labels == nil {
		return f.Guide, nil
	}
	if err := f.fitLabels(ctx, lesson{vectors: vectors, classes: f.given}, s); err != nil {
		return nil, err
	}
	return f.Guide, f.findGroups(ctx, embed)
}

// chooseLabels also cuts the sample to as many rows as have room for an opinion of each label.
func (f *fitting) chooseLabels() {
	sizes := map[string]int{}
	for _, row := range f.rows {
		sizes[row.Label]++
	}
	delete(sizes, "")
	f.HasLabels = len(sizes) > 0
	f.TooMany = len(sizes) > MostLabels
	for _, label := range slices.Sorted(maps.Keys(sizes)) {
		switch {
		case f.TooMany:
		case sizes[label] < LeastEach:
			f.Rare = append(f.Rare, label)
		default:
			f.Labels = append(f.Labels, label)
		}
	}
	if len(f.Labels) < 2 {
		f.Labels = nil
	}
	f.rows = f.rows[:min(len(f.rows), mostWeights/max(1, len(f.Labels)))]
	f.Texts = len(f.rows)
	for _, row := range f.rows {
		f.given = append(f.given, f.numberOf(row.Label))
	}
}

func (g *Guide) numberOf(label string) int {
	if at, isJudged := slices.BinarySearch(g.Labels, label); isJudged {
		return at
	}
	return unknown
}

func (f *fitting) embedReference(ctx context.Context, most int, embed Embed) (err error) {
	var texts []string
	for i, size := 0, 0; i < min(most, len(f.rows)) && size < most*sentenceBytes; i++ {
		texts = append(texts, embedded(&f.rows[i]))
		size += len(texts[i])
	}
	f.Embedded = len(texts)
	if f.Reference.Vectors, err = unitVectors(ctx, texts, embed); err != nil {
		return err
	}
	f.Reference.Labels = f.given[:len(texts)]
	f.neighbours, err = nearest(ctx, f.basis(), f.Reference.Vectors, true)
	return err
}

func unitVectors(ctx context.Context, texts []string, embed Embed) ([][]float32, error) {
	vectors, err := embed(ctx, texts)
	for _, v := range vectors {
		ridge.Normalise(v)
	}
	return vectors, err
}

// fitLabels goes over the rows twice. The second time, each counts by how far its label was trusted the first.
func (f *fitting) fitLabels(ctx context.Context, of lesson, s Settings) error {
	of.trust = make([]float64, len(f.rows))
	for row, label := range f.given {
		if label != unknown {
			of.trust[row] = 1
		}
	}
	// Ten folds learn from more rows than five, which matters where there are few.
	folds := 5
	if len(f.rows) == f.Embedded {
		folds = 10
	}
	var doubts []float64
	for range 2 {
		byWords, err := f.Words.crossFit(ctx, of, folds)
		if err != nil {
			return err
		}
		f.Reference.Trust = slices.Clone(of.trust[:f.Embedded])
		_, byProbe := f.Reference.probe(len(f.Labels))
		full, screened := make([]opinions, f.Embedded), make([]opinions, len(f.rows))
		for row := range f.rows {
			screened[row] = opinions{byWords[row]}
			if row < f.Embedded {
				full[row] = opinions{byWords[row], byProbe[row], f.voteOf(f.neighbours[row])}
			}
		}
		f.Full = newJury(full, f.given, len(f.Labels))
		f.Screen = f.Full
		if s.Rows > int64(f.Embedded) {
			f.Screen = newJury(screened, f.given, len(f.Labels))
		}
		f.Opinions = byWords
		doubts = f.hear(full, screened, of.trust)
	}
	// The suspects of a large dataset cost about half of what the reference did, or else are one row in a hundred.
	f.DoubtBar = quantile(doubts, 1-max(0.01, float64(f.Embedded)/2/float64(s.Rows)))
	return nil
}

// hear sets the sample's opinions and trust, and gives the screen's doubts.
func (f *fitting) hear(full, screened []opinions, trust []float64) (doubts []float64) {
	chances := make([]float64, len(f.Labels))
	f.Judged, f.Disputed = 0, 0
	for row, label := range f.given {
		if label != unknown && f.Screen != f.Full {
			doubts = append(doubts, f.Screen.doubt(label, f.Screen.chances(screened[row], chances)))
			trust[row] = 1 - doubts[len(doubts)-1]
		}
		if row >= f.Embedded {
			continue
		}
		f.Opinions[row] = ridge.Narrow(f.Full.chances(full[row], chances))
		if label == unknown {
			continue
		}
		trust[row] = 1 - f.Full.doubt(label, chances)
		f.Judged++
		if fmath.Argmax(f.Opinions[row]) != label {
			f.Disputed++
		}
	}
	return doubts
}

// quantile is 0 of no values.
func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return sorted[max(0, min(len(sorted)-1, int(share*float64(len(sorted)))))]
}
