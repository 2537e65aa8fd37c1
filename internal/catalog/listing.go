package catalog

import (
	"slices"

	"github.com/drivel-go/drivel/schemas"
)

// A Listing is a table for a person to read. The terminal and the report both draw it.
type Listing struct {
	Title, Note string
	Columns     []string
	// Names is how many of the Columns hold names. The rest hold figures.
	Names int
	Rows  []Listed
}

// A Listed is a row of a Listing, and any examples that go with it.
type Listed struct {
	Cells []string
	// Caption introduces the Examples, and More counts those that they leave out.
	Caption  string
	Examples []schemas.Case
	More     int64
}

// Listings are those of a run that have any rows.
func (r *Facts) Listings() []Listing {
	if r.Kind.List == nil {
		return nil
	}
	return slices.DeleteFunc(r.Kind.List(r), func(l Listing) bool { return len(l.Rows) == 0 })
}
