package catalog

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

func showRubbish(r *Facts) ([]Listing, error) {
	g := gallery{last: math.MaxUint64, bands: map[string]*bandCounts{}}
	if err := scan(r, RubbishRows, g.add); err != nil {
		return nil, err
	}
	labels := r.byLabel(slices.DeleteFunc(slices.Clone(r.Kind.ReportColumns), func(c Column) bool { return c.Metric == "queries" })...)
	for _, row := range labels.Rows {
		if counts := g.bands[row.Cells[0]]; counts != nil {
			labels.Charts = append(labels.Charts, counts.chart(row.Cells[0], len(r.Labels)))
		}
	}
	paths, err := listPaths(r)
	return []Listing{g.listing(r.Defaults), labels, r.listCues(), paths}, err
}

// A gallery draws some of a run's rubbish, and counts it all by confidence.
type gallery struct {
	drawn []exhibit
	found int64
	// last is the highest draw that can still get in.
	last  uint64
	bands map[string]*bandCounts
}

type exhibit struct {
	Listed
	draw     uint64
	interest float64
}

const mostExhibits = 600

// SearchedBytes is how much of each text a page has, for its search.
const SearchedBytes = 5000

func (g *gallery) add(row *schemas.Rubbish) {
	if row.RandomConfidence != nil {
		g.bandsOf(*row.RandomPredicted).random[band(*row.RandomConfidence)]++
	}
	if Searched(row) && row.OriginalConfidence != nil {
		g.bandsOf(*row.OriginalPredicted).real[band(*row.OriginalConfidence)]++
	}
	if !Searched(row) || len(row.Edits) == 0 {
		return
	}
	if row.Confidence != nil {
		g.bandsOf(*row.OriginalPredicted).rubbish[band(*row.Confidence)]++
	}
	g.found++
	draw := seed.Hash(uint64(row.RowIndex), "example")
	if draw >= g.last {
		return
	}
	c := RubbishCase(row)
	c.Text = strings.Clone(words.Cut(c.Text, SearchedBytes+4))
	changed := say.Percent(float64(len(row.Edits)) / float64(*row.WordCount))
	shown := Listed{Cells: []string{nameOf(row.Source), sureness(row.Confidence, row.Score), changed}, Examples: []schemas.Case{c}, Edits: slices.Clone(row.Edits[:min(len(row.Edits), 200)])}
	if g.drawn = append(g.drawn, exhibit{shown, draw, RubbishInterest(row)}); len(g.drawn) > 2*mostExhibits {
		g.trim()
	}
}

// RubbishCase has a searched row's answers. Its edits say what became of the text.
func RubbishCase(r *schemas.Rubbish) schemas.Case {
	return schemas.Case{
		Context: r.Context, Text: *r.Text, Predicted: *r.OriginalPredicted, Confidence: r.OriginalConfidence, Score: r.OriginalScore,
		EditedPredicted: r.OriginalPredicted, EditedConfidence: r.Confidence, EditedScore: r.Score,
	}
}

// RubbishInterest favours confident rubbish, mostly changed, that is a sentence yet short enough to read.
func RubbishInterest(r *schemas.Rubbish) float64 {
	sure := optional.Value(r.Confidence) * optional.Value(r.OriginalConfidence)
	if r.Score != nil {
		sure = *r.Margin / (1 + *r.Margin)
	}
	return sure * float64(*r.Modified) / float64(*r.WordCount+3) * min(1, 90/float64(len(*r.Text)))
}

func (g *gallery) trim() {
	slices.SortFunc(g.drawn, func(a, b exhibit) int { return cmp.Compare(a.draw, b.draw) })
	if len(g.drawn) > mostExhibits {
		g.drawn = g.drawn[:mostExhibits]
		g.last = g.drawn[mostExhibits-1].draw
	}
}

// listing has last the rubbish of a default label, which is no fault.
func (g *gallery) listing(defaults Defaults) Listing {
	g.trim()
	for i, e := range g.drawn {
		if defaults[e.Examples[0].Predicted] {
			g.drawn[i].interest--
		}
	}
	slices.SortStableFunc(g.drawn, func(a, b exhibit) int { return cmp.Compare(b.interest, a.interest) })
	l := Listing{Title: "Examples", Columns: []string{"Text", "Row", "On the rubbish", "Words changed"}, IsOfTexts: true, Unlisted: g.found - int64(len(g.drawn))}
	for _, e := range g.drawn {
		l.Rows = append(l.Rows, e.Listed)
	}
	if l.Unlisted > 0 {
		l.Note = fmt.Sprintf("These are drawn at random from %s, and the most striking come first.", humanize.Comma(g.found))
	}
	return l
}

// bands are the upper ends of all but the last. Most confidences lie near 1.
var (
	bands     = []float64{0.5, 0.7, 0.9, 0.99}
	bandNames = []string{"< 50%", "50–70%", "70–90%", "90–99%", "≥ 99%"}
)

func band(confidence float64) int {
	i, isOn := slices.BinarySearch(bands, confidence)
	if isOn {
		i++
	}
	return i
}

// bandCounts are of the texts that get one label.
type bandCounts struct{ real, rubbish, random [5]int }

func (g *gallery) bandsOf(label string) *bandCounts {
	if g.bands[label] == nil {
		g.bands[label] = new(bandCounts)
	}
	return g.bands[label]
}

func (b *bandCounts) chart(label string, labels int) Chart {
	first := 0
	if labels == 2 && b.real[0]+b.rubbish[0]+b.random[0] == 0 {
		first = 1
	}
	return Chart{
		Title: "Texts that get " + say.Quote(label), Label: label, Axis: "confidence", Names: bandNames[first:],
		Series: []Series{Bars("Real text", b.real[first:]), Bars("Rubbish", b.rubbish[first:]), Bars("Random rubbish", b.random[first:])},
	}
}

func (r *Facts) listCues() Listing {
	l := Listing{
		Title: "Cues", Note: "A cue is a substitute that carries a label. These are each label's three most used.",
		Columns: []string{"Label", "Substitute", "Share of its edits", "Chance of it alone"}, Names: 2,
	}
	const each = 3
	listed := map[string]int{}
	for _, c := range smallRows[schemas.Cue](r, Cues) {
		if listed[c.Label]++; c.Uses > 0 && listed[c.Label] <= each {
			l.Rows = append(l.Rows, Listed{Cells: []string{c.Label, c.Substitute, say.Percent(*c.Share), sureness(c.Probability, nil)}, Labels: []string{c.Label}})
		}
	}
	return l
}
