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
	// CoverLabels makes room for rows of each gold label: an equal part of half the sample or, with FewOfEach, at most 20.
	CoverLabels, FewOfEach bool
	// Picks, if set, are the sample, by the PickOf each text.
	Picks map[int64]Pick
}

// A Pick is the first so many rows that have one text.
type Pick struct {
	Copies int64
	Weight float64
}

// PickOf stands for a text among Picks.
func PickOf(context, text string) int64 { return int64(seed.Hash(0, "pick", context, text) >> 1) }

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
	if d.Picks != nil {
		return Group{Hash: PickOf(row.Context, row.Text), Split: split}
	}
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
	// Weight is the number of rows that it stands for, once it has been chosen.
	Weight float64 `json:",omitempty"`
}

// A Queue is some rows on their way into a sample. Its zero value has none.
type Queue struct {
	// Tickets are those that may yet be chosen.
	Tickets []Ticket
	// Rows are the weight of all the rows that have each label.
	Rows map[string]float64
}

// Enter adds a row, which stands for so many. earlier counts the rows with its hash that came before.
func (d Design) Enter(q *Queue, place Place, earlier int64, weight float64) {
	t := Ticket{Number: number(place.Hash, uint64(earlier)), Place: place}
	if d.Picks != nil {
		if earlier >= d.Picks[place.Hash].Copies {
			return
		}
		t.Weight = d.Picks[place.Hash].Weight
	}
	if q.Rows == nil {
		q.Rows = map[string]float64{}
	}
	q.Rows[place.Label] += weight
	// A shortlist has at most twice the Size, and one for each label.
	if q.Tickets = append(q.Tickets, t); len(q.Tickets) > 3*d.Size+2*len(q.Rows) {
		d.shorten(q)
	}
}

// Issue gives every counted row its ticket. counts must have all the rows of each Hash that it has.
func (d Design) Issue(counts []Count) (q Queue) {
	counts = Merge(counts)
	var earlier int64
	for i, c := range counts {
		if i > 0 && counts[i-1].Hash != c.Hash {
			earlier = 0
		}
		for nth := range c.Rows {
			d.Enter(&q, Place{c.Group, nth}, earlier, 1)
			earlier++
		}
	}
	d.shorten(&q)
	return q
}

// Join adds another queue's rows.
func (d Design) Join(q *Queue, other Queue) {
	if q.Rows == nil {
		q.Rows = map[string]float64{}
	}
	for label, rows := range other.Rows {
		q.Rows[label] += rows
	}
	q.Tickets = append(q.Tickets, other.Tickets...)
	d.shorten(q)
}

// number steps from a text's hash by the golden ratio, which spreads any run of steps evenly.
func number(hash int64, earlier uint64) int64 {
	const goldenStep = 0x9e3779b97f4a7c15 >> 1
	return int64((uint64(hash) + earlier*goldenStep) & math.MaxInt64)
}

// roomEach is how many rows of each label are sure of a place. It only falls as more labels are met.
func (d Design) roomEach(q *Queue) int {
	const few = 20
	each := max(1, d.Size/2/max(1, len(q.Rows)))
	if d.FewOfEach {
		return min(few, each)
	}
	return each
}

// shorten keeps, in order, the tickets that may yet be chosen: the first Size, and the first few of each label.
func (d Design) shorten(q *Queue) {
	slices.SortFunc(q.Tickets, func(a, b Ticket) int {
		if a.Number != b.Number {
			return cmp.Compare(a.Number, b.Number)
		}
		return cmp.Or(a.compare(b.Group), cmp.Compare(a.Nth, b.Nth))
	})
	kept, each := q.Tickets[:0], d.roomEach(q)
	seen := map[string]int{}
	for i, t := range q.Tickets {
		seen[t.Label]++
		if i < d.Size || seen[t.Label] <= each {
			kept = append(kept, t)
		}
	}
	q.Tickets = kept
}

// Choose draws the sample from the queue of all the rows. Within a label every row has the same chance, and so the same weight.
func (d Design) Choose(q Queue) []Ticket {
	d.shorten(&q)
	var covering, rest []Ticket
	seen, each := map[string]int{}, d.roomEach(&q)
	for _, t := range q.Tickets {
		seen[t.Label]++
		if seen[t.Label] <= each {
			covering = append(covering, t)
		} else {
			rest = append(rest, t)
		}
	}
	chosen := append(covering, rest...)[:min(d.Size, len(q.Tickets))]
	clear(seen)
	for _, t := range chosen {
		seen[t.Label]++
	}
	for i, t := range chosen {
		chosen[i].Weight = cmp.Or(t.Weight, q.Rows[t.Label]/float64(seen[t.Label]))
	}
	return chosen
}
