package html

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// A pane is some listings, which one search box and one label picker filter together.
type pane struct {
	// Place is its subject's in the picker. Of names that, if there are several.
	Place int
	Of    string
	// Labels are those of its rows and charts, which refer to them by their places.
	Labels   []string
	places   map[string]int
	Listings []*listing
}

type listing struct {
	catalog.Listing
	Charts []chart
	Rows   []row
}

type chart struct {
	catalog.Chart
	Labels string
}

type row struct {
	catalog.Listed
	Names    []string
	Figures  []figure
	Labels   string
	Examples [][]line
	// Whole is the text to search, if it is longer than is shown. IsCut says that even that is only its start.
	Whole string
	IsCut bool
}

type figure struct {
	Value, Remark string
	Shade         float64
}

// A line is a text, after the model's answer to it or a word on what it is.
type line struct {
	Label, Sureness string
	Spans           []terminal.Span
}

func newPane(listings ...catalog.Listing) *pane {
	p := &pane{places: map[string]int{}}
	for _, from := range listings {
		l := &listing{Listing: from}
		for _, c := range from.Charts {
			l.Charts = append(l.Charts, chart{c, p.refer([]string{c.Label})})
		}
		for _, listed := range from.Rows {
			l.Rows = append(l.Rows, p.rowOf(from, listed))
		}
		if len(l.Rows)+len(l.Charts) > 0 {
			p.Listings = append(p.Listings, l)
		}
	}
	return p
}

// IsLong reports whether it has enough to be worth filtering.
func (p *pane) IsLong() bool {
	const few = 4
	return slices.ContainsFunc(p.Listings, func(l *listing) bool { return len(l.Rows) > few || len(l.Charts) > few || l.IsOfTexts })
}

// refer gives the places of some labels, with spaces between.
func (p *pane) refer(labels []string) string {
	var places []string
	for _, label := range labels {
		if _, isKnown := p.places[label]; !isKnown && label != "" {
			p.places[label] = len(p.Labels)
			p.Labels = append(p.Labels, short(label))
		}
		if place := strconv.Itoa(p.places[label]); label != "" && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return strings.Join(places, " ")
}

func (p *pane) rowOf(l catalog.Listing, listed catalog.Listed) row {
	r, labels := row{Listed: listed}, listed.Labels
	for i, cell := range listed.Cells {
		if i < l.Names {
			r.Names = append(r.Names, clip(cell, 300))
		} else {
			r.Figures = append(r.Figures, figureOf(cell, l.IsShaded))
		}
	}
	for _, c := range listed.Examples {
		r.Examples = append(r.Examples, linesOf(c, listed.Edits))
		if listed.Labels == nil {
			labels = append(labels, optional.Value(c.Label), c.Predicted, optional.Value(c.EditedPredicted))
		}
		if whole := strings.TrimSpace(optional.Value(c.Context) + " " + c.Text); l.IsOfTexts && len(whole) > terminal.LongestText {
			r.Whole, r.IsCut = words.Cut(whole, catalog.SearchedBytes), len(whole) > catalog.SearchedBytes
		}
	}
	r.Labels = p.refer(labels)
	return r
}

func figureOf(cell string, isShaded bool) (f figure) {
	value, remark, _ := strings.Cut(cell, " (")
	f.Value, f.Remark = short(value), strings.TrimSuffix(remark, ")")
	if percent, err := strconv.ParseFloat(strings.TrimSuffix(value, "%"), 64); err == nil && isShaded {
		f.Shade = percent / 100
	}
	return f
}

func linesOf(c schemas.Case, edits []schemas.Edit) (lines []line) {
	from := terminal.CaseLines(c)
	if edits != nil {
		from = terminal.EditLines(c, edits)
	}
	for i, l := range from {
		shown := line{Label: short(l.Label), Spans: l.Spans}
		switch {
		case i == 0 && c.Context != nil:
			shown.Label = "in answer to"
		case l.Score != nil:
			shown.Sureness = terminal.Score(*l.Score)
		case l.Confidence > 0:
			shown.Sureness = say.FinePercent(l.Confidence)
		}
		lines = append(lines, shown)
	}
	return lines
}

// fit may be given a nil pane.
func (p *pane) fit(room int) {
	if p == nil {
		return
	}
	for _, l := range p.Listings {
		l.Unlisted += int64(max(0, len(l.Rows)-room))
		l.Rows = l.Rows[:min(len(l.Rows), room)]
		l.Charts = l.Charts[:min(len(l.Charts), max(2, room))]
	}
}

// Heads has each of a listing's columns, and whether that holds names.
func (l *listing) Heads() (heads []head) {
	names := l.Names
	if l.IsOfTexts {
		names++
	}
	for i, title := range l.Columns {
		heads = append(heads, head{clip(title, 200), i < names, slices.ContainsFunc(strings.Fields(title), isLong)})
	}
	return heads
}

type head struct {
	Title string
	// IsLong says that it may be broken within a word.
	IsName, IsLong bool
}

func isLong(word string) bool { return len(word) > 16 }

// HasBars reports whether it needs a column for them.
func (l *listing) HasBars() bool { return len(l.Rows) > 0 && l.Rows[0].Share != nil }

// Span is the number of its columns.
func (l *listing) Span() int {
	if l.HasBars() {
		return len(l.Columns) + 1
	}
	return cmp.Or(len(l.Columns), 1)
}

// Path has the shades of the root of each weight, so that small ones show.
func (r row) Path() (stages []catalog.Stage) {
	for _, s := range r.Listed.Path {
		s.Pieces = slices.Clone(s.Pieces)
		for i, piece := range s.Pieces {
			s.Pieces[i].Weight = math.Copysign(math.Sqrt(math.Abs(piece.Weight)), piece.Weight)
		}
		stages = append(stages, s)
	}
	return stages
}

// clip bounds what the user chose, and marks the cut. Characters that have no width count too.
func clip(s string, width int) string {
	return fmt.Sprintf("%.*s", 4*width, text.Snip(s, width, "…"))
}

func short(s string) string { return clip(s, 60) }
