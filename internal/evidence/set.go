package evidence

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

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

// NewSet has no trials yet.
func NewSet() *Set { return &Set{subjects: map[Key]map[string]*Counter{}, Drawn: Draw{Most: 5000}} }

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

// AddAlike counts trials that are known only by their number, and by any examples.
func (s *Set) AddAlike(k Key, answers Answers, n int64, examples ...schemas.Case) {
	if n == 0 {
		return
	}
	c := s.counter(k)
	if c == nil {
		return
	}
	c.add(answers, outcome{n})
	for _, e := range examples {
		c.offer(k.Test, example{e, answers, interestOf(&e)})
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
	for a, n := range c.Outcomes() {
		rows = append(rows, schemas.Evidence{
			Test: k.Test.Name, Subject: k.Subject, Part: k.Part,
			Label: optional.OrNull(a.Gold), Predicted: optional.OrNull(a.Predicted), EditedPredicted: optional.OrNull(a.Edited), Clear: a.Clear,
			N: n, Examples: shown[a],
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
		s.AddAlike(Key{test, r.Subject, r.Part}, answers, r.N, r.Examples...)
	}
}

// travelling is a set on its way from a worker.
type travelling struct {
	Rows  []schemas.Evidence
	Drawn []Ticket
}

// MarshalJSON is for MergeJSON.
func (s *Set) MarshalJSON() ([]byte, error) {
	return json.Marshal(travelling{s.Rows(), s.Drawn.Tickets()})
}

// MergeJSON adds another set.
func (s *Set) MergeJSON(data []byte) error {
	var other travelling
	err := json.Unmarshal(data, &other)
	for _, row := range other.Rows {
		s.AddRow(row)
	}
	for _, t := range other.Drawn {
		s.Drawn.Offer(t.Number, &t.Case)
	}
	return err
}
