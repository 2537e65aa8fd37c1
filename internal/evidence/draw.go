package evidence

import (
	"cmp"
	"slices"

	"github.com/drivel-go/drivel/schemas"
)

// A Draw keeps the cases with the lowest numbers. Where those are hashes, that is a fair sample, however the cases were divided among workers.
type Draw struct {
	Most    int
	tickets []Ticket
	// bar is the highest number that is kept, once there are Most.
	bar uint64
}

// A Ticket is a case with its number.
type Ticket struct {
	Number uint64
	Weight float64 `json:",omitempty"`
	schemas.Case
}

// Wants reports whether a case with this number would be kept, so far.
func (d *Draw) Wants(number uint64) bool { return d.bar == 0 || number < d.bar }

// Offer takes a case. Of those with one number, it keeps the first.
func (d *Draw) Offer(t Ticket) {
	if !d.Wants(t.Number) {
		return
	}
	t.Case = copyOf(t.Case)
	d.tickets = append(d.tickets, t)
	if len(d.tickets) == 2*d.Most {
		d.Tickets()
	}
}

// Tickets are those that are kept, the lowest first.
func (d *Draw) Tickets() []Ticket {
	slices.SortStableFunc(d.tickets, func(a, b Ticket) int { return cmp.Compare(a.Number, b.Number) })
	d.tickets = slices.CompactFunc(d.tickets, func(a, b Ticket) bool { return a.Number == b.Number })
	if len(d.tickets) >= d.Most {
		d.tickets = d.tickets[:d.Most]
		d.bar = d.tickets[d.Most-1].Number
	}
	return d.tickets
}
