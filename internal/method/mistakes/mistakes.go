// Package mistakes finds the rows on which a model errs: those that hold a word or phrase, and groups of like rows.
// It searches one half of the rows, and confirms on the other.
package mistakes

import (
	"cmp"
	"slices"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/pool"
	"github.com/drivel-go/drivel/internal/seed"
)

// A Row is one with a gold label, and an answer.
type Row struct {
	Text string
	// Stratum is its gold label where labels are to be searched apart, and otherwise empty.
	Stratum string
	IsWrong bool
}

// A Lead is some rows that were looked at.
type Lead struct {
	// Words are the one word or phrase that they all hold or, for a group, the few that describe it.
	Words   []string
	IsGroup bool
	// Rows are their places, in order.
	Rows []int32
	// Unseen are those of them that confirm it, and that did not bring it up. They are nil for a lead that is not confirmed, or that a better one explains.
	Unseen []int32

	isListed bool
	// excess says how far its errors exceed the usual: in each half, and in all.
	excess [3]float64
}

const (
	// leastRows can show that some rows are far worse than the rest.
	leastRows = 10
	// shortlisted leads of each half are tried on the other. mostConfirmed are reported.
	shortlisted   = 10
	mostConfirmed = 6
	// mostLeads are returned, so that another model's figure for a lead is known even if it is no fault there.
	mostLeads = 200
)

const bothHalves = 2

// A search has the rows, each in one half.
type search struct {
	rows []Row
	half []uint8
	// stratum numbers each row's, and usual is the share of each that is wrong.
	stratum []int
	usual   []float64
}

// Find gives the leads, the worst first. No two rows may have one text. The listed words were named beforehand, so all rows confirm them.
func Find(rows []Row, listed []string) []*Lead {
	s := newSearch(rows)
	if !slices.ContainsFunc(rows, func(r Row) bool { return r.IsWrong }) {
		return nil
	}
	v := newVocabulary(rows)
	leads := append(v.groups(), v.leads(listed)...)
	pool.Loop(len(leads), func(i int) { s.measure(leads[i]) })
	for half := range bothHalves {
		sortByExcess(leads, half)
		for _, l := range leads[:min(len(leads), shortlisted)] {
			s.confirm(l, func(row int32) bool { return int(s.half[row]) != half })
		}
	}
	sortByExcess(leads, bothHalves)
	for _, l := range leads {
		if l.isListed && l.Unseen == nil {
			s.confirm(l, func(int32) bool { return true })
		}
	}
	s.keepDistinct(leads)
	var kept []*Lead
	for i, l := range leads {
		if l.IsGroup || l.Unseen != nil || i < mostLeads {
			kept = append(kept, l)
		}
	}
	return kept
}

func newSearch(rows []Row) *search {
	s := &search{rows: rows}
	numbers := map[string]int{}
	var sizes []float64
	for _, r := range rows {
		n, isKnown := numbers[r.Stratum]
		if !isKnown {
			n = len(sizes)
			numbers[r.Stratum] = n
			sizes = append(sizes, 0)
			s.usual = append(s.usual, 0)
		}
		sizes[n]++
		if r.IsWrong {
			s.usual[n]++
		}
		s.stratum = append(s.stratum, n)
		s.half = append(s.half, uint8(seed.Hash(0, "half", r.Text)%bothHalves))
	}
	for n := range sizes {
		s.usual[n] /= sizes[n]
	}
	return s
}

func sortByExcess(leads []*Lead, half int) {
	slices.SortStableFunc(leads, func(a, b *Lead) int { return cmp.Compare(b.excess[half], a.excess[half]) })
}

// A tally is the errors of some rows, and those that would be usual for them.
type tally struct{ rows, wrong, usual float64 }

// excess is the log-likelihood ratio of its own rate of errors against the usual one, or 0 if that is no higher.
func (t tally) excess() float64 {
	if t.wrong <= t.usual {
		return 0
	}
	excess := float64(t.wrong * fmath.Log(t.wrong/t.usual))
	if right := t.rows - t.wrong; right > 0 {
		excess += float64(right * fmath.Log(right/(t.rows-t.usual)))
	}
	return excess
}

// tallies has one for each stratum of those rows that count, and last one for them all.
func (s *search) tallies(rows []int32, counts func(int32) bool) []tally {
	all := make([]tally, len(s.usual)+1)
	for _, row := range rows {
		if !counts(row) {
			continue
		}
		for _, t := range [...]*tally{&all[s.stratum[row]], &all[len(s.usual)]} {
			t.rows++
			t.usual += s.usual[s.stratum[row]]
			if s.rows[row].IsWrong {
				t.wrong++
			}
		}
	}
	return all
}

func (s *search) measure(l *Lead) {
	inHalf := func(half uint8) []tally {
		return s.tallies(l.Rows, func(row int32) bool { return s.half[row] == half })
	}
	second := inHalf(1)
	for i, a := range inHalf(0) {
		b := second[i]
		for half, t := range [...]tally{a, b, {a.rows + b.rows, a.wrong + b.wrong, a.usual + b.usual}} {
			l.excess[half] = max(l.excess[half], t.excess())
		}
	}
}

// confirm adds to a lead's Unseen those of its rows that count, if they surely have more errors than is usual.
func (s *search) confirm(l *Lead, counts func(int32) bool) {
	isSure := func(t tally) bool {
		if t.wrong <= t.usual {
			return false
		}
		low, _ := metrics.ExactAmong(t.wrong/t.rows, t.rows, shortlisted)
		return low > t.usual/t.rows
	}
	if slices.ContainsFunc(s.tallies(l.Rows, counts), isSure) {
		l.Unseen = append(l.Unseen, slices.DeleteFunc(slices.Clone(l.Rows), func(row int32) bool { return !counts(row) })...)
	}
}

// keepDistinct takes the confirmation from a lead if better ones have most of its errors. A listed word keeps it.
func (s *search) keepDistinct(leads []*Lead) {
	isExplained := make([]bool, len(s.rows))
	confirmed := 0
	for _, l := range leads {
		if l.Unseen == nil {
			continue
		}
		errors := slices.DeleteFunc(slices.Clone(l.Rows), func(row int32) bool { return !s.rows[row].IsWrong })
		fresh := slices.DeleteFunc(slices.Clone(errors), func(row int32) bool { return isExplained[row] })
		if isSpare := 2*len(fresh) <= len(errors) || confirmed == mostConfirmed; isSpare && !l.isListed {
			l.Unseen = nil
			continue
		}
		confirmed = min(mostConfirmed, confirmed+1)
		for _, row := range fresh {
			isExplained[row] = true
		}
	}
}
