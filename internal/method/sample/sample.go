// Package sample draws a sample of rows that changes little as the data grows.
//
// Every row has a ticket, and the sample is the rows with the smallest. A ticket comes from a
// hash of the row's id or text, and from how many equal rows came before it. So every row has
// the same chance, and keeps its ticket when others are added or moved. Equal rows' tickets are
// spread evenly, so a repeated text gets close to its share of the sample, and an interval that
// takes the rows for independent is if anything too wide.
package sample

import (
	"cmp"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/schemas"
)

// A Design is a sample's settings.
type Design struct {
	Size int
	Seed uint64
	// CoverLabels makes room for some rows of each gold label.
	CoverLabels bool
}

// A Group is the rows of one split that have one id or text.
type Group struct {
	Hash int64
	// Label is set only where the sample covers labels.
	Label string `json:",omitempty"`
	// Split sorts in the order of the rows.
	Split string
}

// GroupOf is the group of a row.
func (d Design) GroupOf(split string, row schemas.Row) Group {
	hash := seed.Hash(d.Seed, "sample", row.Context, row.Text)
	if row.ID != nil {
		hash = seed.Hash(d.Seed, "sample", *row.ID)
	}
	g := Group{Hash: int64(hash >> 1), Split: split}
	if d.CoverLabels {
		g.Label = row.Label
	}
	return g
}

func (g Group) compare(other Group) int {
	return cmp.Or(cmp.Compare(g.Hash, other.Hash), cmp.Compare(g.Label, other.Label), cmp.Compare(g.Split, other.Split))
}

// A Count is some of a group's rows.
type Count struct {
	Group
	Rows int64
}

// Merge sorts counts, and adds up those of one group.
func Merge(counts []Count) []Count {
	slices.SortFunc(counts, func(a, b Count) int { return a.compare(b.Group) })
	merged := counts[:0]
	for _, c := range counts {
		if last := len(merged) - 1; last >= 0 && merged[last].Group == c.Group {
			merged[last].Rows += c.Rows
		} else {
			merged = append(merged, c)
		}
	}
	return merged
}

// A Place names one row: the Nth of its group, from 0.
type Place struct {
	Group
	Nth int64 `json:",omitempty"`
}

// A Ticket is a row's turn in the queue for the sample.
type Ticket struct {
	Number int64
	Place
	// Extra says that the row is in the sample only to cover its label.
	Extra bool `json:",omitempty"`
}

// Issue gives every counted row its ticket, and returns the Shortlist of those.
// counts must have all the rows of each Hash that it has.
func (d Design) Issue(counts []Count) []Ticket {
	counts = Merge(counts)
	var tickets []Ticket
	var earlier uint64 // rows with this hash
	limit := 2 * d.Size
	for i, c := range counts {
		if i > 0 && counts[i-1].Hash != c.Hash {
			earlier = 0
		}
		for nth := range c.Rows {
			tickets = append(tickets, Ticket{Number: number(c.Hash, earlier), Place: Place{c.Group, nth}})
			earlier++
			if len(tickets) > limit {
				tickets = d.Shortlist(tickets)
				limit = 2 * max(d.Size, len(tickets))
			}
		}
	}
	return d.Shortlist(tickets)
}

// number steps from a text's hash by the golden ratio, which spreads any run of steps evenly.
func number(hash int64, earlier uint64) int64 {
	const goldenStep = 0x9e3779b97f4a7c15 >> 1
	return int64((uint64(hash) + earlier*goldenStep) & math.MaxInt64)
}

// labelRows is how many rows of each label a covering sample has, if that takes at most half of it.
const labelRows = 20

// Shortlist keeps, in order, the tickets that may yet be chosen: the first Size, and the first few of each label.
func (d Design) Shortlist(tickets []Ticket) []Ticket {
	slices.SortFunc(tickets, func(a, b Ticket) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number), a.compare(b.Group), cmp.Compare(a.Nth, b.Nth))
	})
	kept := tickets[:0]
	seen := map[string]int{}
	for i, t := range tickets {
		seen[t.Label]++
		if i < d.Size || t.Label != "" && seen[t.Label] <= labelRows {
			kept = append(kept, t)
		}
	}
	return kept
}

// Choose draws the sample from the shortlists of all the rows.
func (d Design) Choose(tickets []Ticket) []Ticket {
	tickets = d.Shortlist(tickets)
	labels := map[string]bool{}
	for _, t := range tickets {
		labels[t.Label] = true
	}
	each := min(labelRows, max(1, d.Size/2/max(1, len(labels))))
	var covering, rest []Ticket
	seen := map[string]int{}
	for i, t := range tickets {
		t.Extra = i >= d.Size
		seen[t.Label]++
		if t.Label != "" && seen[t.Label] <= each {
			covering = append(covering, t)
		} else {
			rest = append(rest, t)
		}
	}
	return append(covering, rest...)[:min(d.Size, len(tickets))]
}
