package catalog

import (
	"slices"

	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/schemas"
)

// A Listing is a table for a person to read, under any charts. The report draws all that a job declares so, and knows no job by name.
type Listing struct {
	Title, Note string
	Charts      []Chart
	Columns     []string
	// Names is how many of the Columns hold names. The rest hold figures, each of which may end with a remark in brackets.
	Names int
	// Legend explains some of the Columns.
	Legend []Term
	Rows   []Listed
	// Unlisted counts the rows that it leaves out.
	Unlisted int64
	// IsOfTexts says that each row starts with its one example, which has no cell. IsShaded has each percentage shade its cell.
	IsOfTexts, IsShaded bool
}

// A Term is a heading, and what it means.
type Term struct{ Title, Meaning string }

// A Listed is a row of a Listing, and any examples that go with it.
type Listed struct {
	Cells []string
	// Labels are those that it is about. The default is those of its examples.
	Labels []string
	// Mark is a word that stands out beside it. IsWelcome says that this is good news.
	Mark      string
	IsWelcome bool
	// Share, if set, is drawn as a bar.
	Share *findings.Share

	// Caption introduces the Examples, and More counts those that they leave out.
	Caption  string
	Examples []schemas.Case
	More     int64
	// Edits, if set, are just those of its one example.
	Edits []schemas.Edit
	Path  []Stage
}

// A Stage is a text on a path of edits.
type Stage struct {
	// Answer is the model's, in words. Strength is how sure of it the model is, from 0 to 1.
	Answer   string
	Strength float64
	// IsLost says that the model gives another label here.
	IsLost bool
	Pieces []Piece
}

// A Piece is a word, or what lies between two.
type Piece struct {
	Text  string
	IsNew bool
	// Weight is how far it speaks for the label, from -1 to 1.
	Weight float64
}

// A Chart shows shares: as bars if it has Names, and otherwise as lines.
type Chart struct {
	Title string `json:"title"`
	// Label is the one that it is about, if any.
	Label string   `json:"label,omitempty"`
	Names []string `json:"names,omitempty"`
	// Axis names what runs along its foot.
	Axis   string   `json:"axis"`
	Series []Series `json:"series"`
}

// A Series has a share for each of a chart's Names, or else points.
type Series struct {
	Name   string       `json:"name"`
	Shares []float64    `json:"shares,omitempty"`
	Points [][2]float64 `json:"points,omitempty"`
	// IsMark says that it only points at a place.
	IsMark bool `json:"isMark,omitempty"`
}

func isEmpty(l Listing) bool { return len(l.Rows)+len(l.Charts) == 0 }

// Listings are those of a run that the terminal prints.
func (r *Facts) Listings() []Listing {
	if r.Kind.List == nil {
		return nil
	}
	return slices.DeleteFunc(r.Kind.List(r), isEmpty)
}

// Section gives all that a report shows of a run. A kind that declares nothing gets its metrics by label.
func (r *Facts) Section() (all []Listing, err error) {
	switch {
	case r.Kind.Show != nil:
		all, err = r.Kind.Show(r)
	case r.Kind.List == nil:
		all = []Listing{r.byLabel(r.Kind.ReportColumns...)}
	}
	return slices.DeleteFunc(append(all, r.Listings()...), isEmpty), err
}

// scan reads a table that is not small. A row is good only until see returns.
func scan[T any](r *Facts, of *Table, see func(*T)) error {
	return r.Scan(of, func(row any) { see(row.(*T)) })
}
