package evidence

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// A Set is the evidence of one run, or of a part of it.
type Set struct {
	// subjects have their counters by part. One that had too many has nil.
	subjects map[Key]map[string]*Counter
	// Drawn are some of the run's rows, for a closer look than all could be given. They are not stored.
	Drawn Draw
}

// MostDrawn bounds those of a whole run.
const MostDrawn = 20_000

// NewSet has no trials yet.
func NewSet() *Set {
	return &Set{subjects: map[Key]map[string]*Counter{}, Drawn: Draw{Most: MostDrawn}}
}

// counter is nil for a part of a subject that has been dropped.
func (s *Set) counter(k Key) *Counter {
	subject := k.Test.Of(k.Subject)
	parts, isKnown := s.subjects[subject]
	if c := parts[k.Part]; c != nil {
		return c
	}
	switch {
	case !isKnown:
		parts = map[string]*Counter{}
		s.subjects[k.Test.Of(strings.Clone(k.Subject))] = parts
	case parts == nil || len(parts) == k.Test.MostParts:
		s.subjects[subject] = nil
		return nil
	}
	c := NewCounter()
	parts[strings.Clone(k.Part)] = c
	return c
}

// Add counts a trial.
func (s *Set) Add(t *Trial) {
	if c := s.counter(t.Key); c != nil {
		c.Add(t)
	}
}

// AddAlike counts trials that are known only by their mass, and by any examples.
func (s *Set) AddAlike(k Key, answers Answers, trials metrics.Mass, examples ...schemas.Case) {
	if trials.N == 0 {
		return
	}
	c := s.counter(k)
	if c == nil {
		return
	}
	c.add(answers, trials)
	for _, e := range examples {
		c.offer(k.Test, answers, &e)
	}
}

// Of gives the trials of a key.
func (s *Set) Of(k Key) *Counter { return s.subjects[k.Test.Of(k.Subject)][k.Part] }

// Subjects lists those of a test, in order.
func (s *Set) Subjects(test *Test) (subjects []string) {
	for k := range s.subjects {
		if k.Test == test {
			subjects = append(subjects, k.Subject)
		}
	}
	slices.Sort(subjects)
	return subjects
}

// Parts gives the keys of a subject, in order.
func (s *Set) Parts(test *Test, subject string) (keys []Key) {
	for _, part := range slices.Sorted(maps.Keys(s.subjects[test.Of(subject)])) {
		keys = append(keys, Key{test, subject, part})
	}
	return keys
}

// Rows are the set as a table, in order.
func (s *Set) Rows() []schemas.Evidence {
	rows := []schemas.Evidence{}
	for _, name := range slices.Sorted(maps.Keys(tests)) {
		for _, subject := range s.Subjects(tests[name]) {
			keys := s.Parts(tests[name], subject)
			if len(keys) == 0 {
				rows = append(rows, schemas.Evidence{Test: name, Subject: subject})
			}
			for _, k := range keys {
				rows = append(rows, s.Of(k).rows(k)...)
			}
		}
	}
	return rows
}

func (c *Counter) rows(k Key) (rows []schemas.Evidence) {
	shown := map[Answers][]schemas.Case{}
	for _, kept := range c.examples {
		for _, e := range kept {
			shown[e.answers] = append(shown[e.answers], e.Case)
		}
	}
	for _, a := range c.Outcomes() {
		rows = append(rows, schemas.Evidence{
			Test: k.Test.Name, Subject: k.Subject, Part: k.Part,
			Label: optional.OrNull(a.Gold), Predicted: optional.OrNull(a.Predicted), EditedPredicted: optional.OrNull(a.Edited), Clear: a.Clear,
			N: a.N, Weight: a.Weight, Squares: a.Squares, Examples: shown[a.Answers],
		})
	}
	return rows
}

// AddRow merges a row of another set. It passes over a test that this release does not know.
func (s *Set) AddRow(r schemas.Evidence) {
	test := tests[r.Test]
	switch {
	case test == nil:
	case r.N == 0:
		s.subjects[test.Of(r.Subject)] = nil
	default:
		answers := Answers{optional.Value(r.Label), optional.Value(r.Predicted), optional.Value(r.EditedPredicted), r.Clear}
		s.AddAlike(Key{test, r.Subject, r.Part}, answers, metrics.Mass{N: r.N, Weight: r.Weight, Squares: r.Squares}, r.Examples...)
	}
}

// A Parcel is a set on its way from a worker.
type Parcel struct {
	Rows  []schemas.Evidence
	Drawn []Ticket
}

// Parcel is for Merge.
func (s *Set) Parcel() Parcel { return Parcel{s.Rows(), s.Drawn.Tickets()} }

// Merge adds another set.
func (s *Set) Merge(other Parcel) {
	for _, row := range other.Rows {
		s.AddRow(row)
	}
	for _, t := range other.Drawn {
		s.Drawn.Offer(t)
	}
}

// Weighted is a copy of a set that has no weights, in which each trial has that of its gold label, if that has one.
func (s *Set) Weighted(byGold map[string]float64) *Set {
	weighted := NewSet()
	for _, row := range s.Rows() {
		weight := cmp.Or(byGold[optional.Value(row.Label)], 1)
		row.Weight *= weight
		row.Squares *= weight * weight
		weighted.AddRow(row)
	}
	return weighted
}
