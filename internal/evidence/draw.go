package evidence

import (
	"cmp"
	"math"
	"slices"

	"github.com/drivel-go/drivel/schemas"
)

// A Draw keeps the cases with the lowest numbers. Where those are hashes, that is a fair sample, however the cases were divided among workers.
type Draw struct {
	Most    int
	tickets []Ticket
	// bar is the highest number that is kept, or 0 for any.
	bar uint64
}

// A Ticket is a case with its number.
type Ticket struct {
	Number uint64
	Weight float64 `json:",omitempty"`
	schemas.Case
}

// Aim is for one of several draws from so many cases in all. It then keeps its share of those that the merged draw wants, and a few more.
func (d *Draw) Aim(wanted, cases int64) {
	const deviations = 6
	if wanted += int64(deviations * math.Sqrt(float64(wanted))); cases > wanted {
		d.bar = math.MaxUint64 / uint64(cases) * uint64(wanted)
	}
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
	// Tickets are large, so only their places are sorted.
	places := make([]int, len(d.tickets))
	for i := range places {
		places[i] = i
	}
	slices.SortFunc(places, func(i, j int) int { return cmp.Or(cmp.Compare(d.tickets[i].Number, d.tickets[j].Number), i-j) })
	sorted := make([]Ticket, 0, cap(d.tickets))
	for _, at := range places {
		if t := &d.tickets[at]; len(sorted) == 0 || sorted[len(sorted)-1].Number != t.Number {
			sorted = append(sorted, *t)
		}
	}
	d.tickets = sorted
	if len(d.tickets) >= d.Most {
		d.tickets = d.tickets[:d.Most]
		d.bar = d.tickets[d.Most-1].Number
	}
	return d.tickets
}
