package shortcuts

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fmath"
)

// A Ticket is one that a term drew in some row.
type Ticket struct {
	Key, Number uint64
	// Text is how that row spells the term.
	Text string
}

func compareTickets(a, b Ticket) int {
	return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Text, b.Text))
}

// A lottery keeps so many terms: those with the lowest tickets. A term draws one in each row that holds
// it, so a frequent term is all but sure of a place. The order of the draws makes no difference.
type lottery struct {
	size int
	best map[uint64]Ticket
	// No number above limit can win any more.
	limit uint64
}

func newLottery(size int) *lottery {
	return &lottery{size, map[uint64]Ticket{}, math.MaxUint64}
}

func (l *lottery) enter(t Ticket) {
	if t.Number > l.limit {
		return
	}
	if held, has := l.best[t.Key]; has && compareTickets(held, t) <= 0 {
		return
	}
	t.Text = strings.Clone(t.Text) // or it would keep its whole row alive
	l.best[t.Key] = t
	if len(l.best) > l.size+l.size/2 {
		l.dropLosers()
	}
}

func (l *lottery) dropLosers() {
	last := l.winners()[l.size-1]
	maps.DeleteFunc(l.best, func(_ uint64, t Ticket) bool { return compareTickets(t, last) > 0 })
	l.limit = last.Number
}

// winners has the lowest ticket first.
func (l *lottery) winners() []Ticket {
	all := slices.SortedFunc(maps.Values(l.best), compareTickets)
	return all[:min(len(all), l.size)]
}

// rowsToWin is in how many different texts a term must be to have had a 99% chance in a lottery of that size.
func rowsToWin(winners []Ticket, size int) int64 {
	if len(winners) < size {
		return 1
	}
	losing := 1 - float64(winners[size-1].Number)/math.MaxUint64
	return int64(math.Ceil(fmath.Log(0.01) / fmath.Log(max(0.01, losing))))
}
