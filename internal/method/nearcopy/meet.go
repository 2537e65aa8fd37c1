package nearcopy

import (
	"cmp"
	"slices"
)

// An Entry is a row under one of its keys.
type Entry struct {
	Key uint64
	Row int64
	// IsOther says that it is of the other dataset. Label is a hash of its own, or 0.
	IsOther bool
	Label   uint32
	Sketch  Sketch
}

// A Link is from a row to a near-copy: an earlier row of the input, or any of the dataset that it is not in.
type Link struct {
	From, To           int64
	FromOther, ToOther bool
	// Label is that of To.
	Label uint32
	// IsSame says that From has the very words of To, which has stood for it.
	IsSame bool
}

// mostRivals are the rows with its key that a row is compared with. A key that more have is one of common words, and near-copies share a rarer one too.
const mostRivals = 128

// Meet links each row to the first of its near-copies among some entries, which must have all those of their keys. It sorts them.
func Meet(entries []Entry, link func(Link)) {
	slices.SortFunc(entries, func(a, b Entry) int {
		if a.Key != b.Key {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Compare(a.Row, b.Row)
	})
	var own, others rivals
	for first, next := 0, 1; first < len(entries); first, next = next, next+1 {
		for next < len(entries) && entries[next].Key == entries[first].Key {
			next++
		}
		if next == first+1 {
			continue
		}
		alike := entries[first:next]
		own, others = own[:0], others[:0]
		for i := range alike {
			if e := &alike[i]; e.IsOther {
				others.add(e)
			} else {
				own.link(e, link)
				own.add(e)
			}
		}
		for i := 0; len(others) > 0 && i < len(alike); i++ {
			if e := &alike[i]; e.IsOther {
				own.link(e, link)
			} else {
				others.link(e, link)
			}
		}
	}
}

// rivals are the first few different rows that have one key.
type rivals []rival

type rival struct {
	signature [2]uint64
	letters   uint64
	*Entry
}

func (r *rivals) add(e *Entry) {
	letters := e.Sketch.Letters()
	if len(*r) < mostRivals && !slices.ContainsFunc(*r, func(old rival) bool { return old.letters == letters }) {
		*r = append(*r, rival{e.Sketch.signature(), letters, e})
	}
}

func (r rivals) link(e *Entry, link func(Link)) {
	signature, letters := e.Sketch.signature(), e.Sketch.Letters()
	for _, other := range r {
		if other.letters == letters || agree(signature, other.signature) && e.Sketch.IsNear(other.Sketch) {
			link(Link{From: e.Row, To: other.Row, FromOther: e.IsOther, ToOther: other.IsOther, Label: other.Label})
			return
		}
	}
}

// First keeps, of each row's links to each dataset, the one to the first row. It sorts them by row.
func First(links []Link) []Link {
	side := func(isOther bool) int {
		if isOther {
			return 1
		}
		return 0
	}
	order := func(a, b Link) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(side(a.FromOther), side(b.FromOther)), cmp.Compare(side(a.ToOther), side(b.ToOther)))
	}
	slices.SortFunc(links, func(a, b Link) int { return cmp.Or(order(a, b), cmp.Compare(a.To, b.To)) })
	return slices.CompactFunc(links, func(a, b Link) bool { return order(a, b) == 0 })
}

// Matches are a row's first near-copies. Each is a row's index, or None.
type Matches struct {
	Row int64
	// Own is in the same dataset and comes before it, with a hash of its Label. Other is in the other dataset.
	Own, Other int64
	Label      uint32
}

// None is in place of a row.
const None = -1

// Settle takes all the links of some rows of one dataset, and of any that stood for those. It gives the rows in order.
func Settle(links []Link) (all []Matches) {
	at := func(row int64) (int, bool) {
		return slices.BinarySearchFunc(all, row, func(m Matches, row int64) int { return cmp.Compare(m.Row, row) })
	}
	for _, l := range First(links) {
		if len(all) == 0 || all[len(all)-1].Row != l.From {
			all = append(all, Matches{l.From, None, None, 0})
		}
		m := &all[len(all)-1]
		if l.ToOther != l.FromOther {
			m.Other = l.To
			continue
		}
		m.Own, m.Label = l.To, l.Label
		if i, isLinked := at(l.To); l.IsSame && isLinked {
			m.Other = all[i].Other
			if all[i].Own != None {
				m.Own, m.Label = all[i].Own, all[i].Label
			}
		}
	}
	return all
}
