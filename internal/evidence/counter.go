package evidence

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// A Counter has the trials of one Key. A nil one has none.
type Counter struct {
	outcomes map[Answers]*outcome
	// examples are by their answers, or all under the zero ones.
	examples map[Answers][]example
}

// An outcome is the trials that came out alike.
type outcome struct{ n int64 }

type example struct {
	schemas.Case
	answers  Answers
	interest float64
}

// NewCounter has no trials yet.
func NewCounter() *Counter {
	return &Counter{outcomes: map[Answers]*outcome{}, examples: map[Answers][]example{}}
}

// Add counts a trial.
func (c *Counter) Add(t *Trial) {
	answers := t.Answers()
	c.add(answers, outcome{1})
	if t.Test.Shows != nil && t.Test.Shows(answers) {
		c.offer(t.Test, example{t.Case, answers, interestOf(&t.Case)})
	}
}

func (c *Counter) add(answers Answers, more outcome) {
	o := c.outcomes[answers]
	if o == nil {
		o = new(outcome)
		c.outcomes[answers] = o
	}
	o.n += more.n
}

func (c *Counter) offer(test *Test, e example) {
	var list Answers
	if test.OfEachOutcome {
		list = e.answers
	}
	kept := c.examples[list]
	if len(kept) == test.Examples && bestFirst(e, kept[len(kept)-1]) >= 0 {
		return
	}
	e.Case = copyOf(e.Case)
	c.examples[list] = best(append(kept, e), test.Examples)
}

// interestOf favours a text that is a sentence yet short enough to read, and of which the model was sure each time.
func interestOf(t *schemas.Case) float64 {
	const shortest, longest = 30, 90
	sureness := 1.0
	for _, confidence := range [...]*float64{t.Confidence, t.EditedConfidence} {
		if confidence != nil {
			sureness *= *confidence
		}
	}
	if t.Score != nil && t.EditedScore != nil {
		sureness = math.Abs(*t.Score - *t.EditedScore)
	}
	size := float64(max(1, len(t.Text)))
	return sureness * min(1, size/shortest, longest/size)
}

func bestFirst(a, b example) int {
	if a.interest != b.interest {
		return cmp.Compare(b.interest, a.interest)
	}
	return cmp.Or(cmp.Compare(a.Text, b.Text), cmp.Compare(optional.Value(a.RowIndex), optional.Value(b.RowIndex)),
		cmp.Compare(optional.Value(a.EditedText), optional.Value(b.EditedText)), a.answers.compare(b.answers))
}

// best keeps up to n examples, each with a text of its own.
func best(all []example, n int) (kept []example) {
	slices.SortFunc(all, bestFirst)
	for _, e := range all {
		if len(kept) < n && !slices.ContainsFunc(kept, func(better example) bool { return better.Text == e.Text }) {
			kept = append(kept, e)
		}
	}
	return kept
}

// copyOf shares nothing with the batch of rows that a case came from, which would otherwise stay in memory.
func copyOf(c schemas.Case) schemas.Case {
	c.Text = strings.Clone(c.Text)
	c.Predicted = strings.Clone(c.Predicted)
	for _, text := range []**string{&c.Context, &c.Label, &c.EditedText, &c.EditedPredicted} {
		if *text != nil {
			*text = new(strings.Clone(**text))
		}
	}
	for _, figure := range []**float64{&c.Confidence, &c.Score, &c.EditedConfidence, &c.EditedScore} {
		if *figure != nil {
			*figure = new(**figure)
		}
	}
	if c.RowIndex != nil {
		c.RowIndex = new(*c.RowIndex)
	}
	return c
}

// Outcomes gives each combination of answers that occurred, in order, with its trials.
func (c *Counter) Outcomes() iter.Seq2[Answers, int64] {
	return func(yield func(Answers, int64) bool) {
		if c == nil {
			return
		}
		for _, answers := range slices.SortedFunc(maps.Keys(c.outcomes), Answers.compare) {
			if !yield(answers, c.outcomes[answers].n) {
				return
			}
		}
	}
}

// Where counts the trials whose answers pass a test.
func (c *Counter) Where(holds func(Answers) bool) int64 {
	return c.By(func(a Answers) (counts, isWrong bool) { return holds(a), false }).Tried
}

// A Count is what a rule makes of some trials.
type Count struct{ Tried, Wrong int64 }

// Less leaves out some of its own trials.
func (c Count) Less(some Count) Count { return Count{c.Tried - some.Tried, c.Wrong - some.Wrong} }

// By judges its trials.
func (c *Counter) By(rule Rule) (count Count) {
	if c == nil {
		return count
	}
	for answers, o := range c.outcomes {
		counts, isWrong := rule(answers)
		if counts {
			count.Tried += o.n
		}
		if counts && isWrong {
			count.Wrong += o.n
		}
	}
	return count
}

// ExamplesOf gives the most telling of the trials that a rule finds wrong, in some counters.
func ExamplesOf(rule Rule, counters ...*Counter) (cases []schemas.Case) {
	const most = 3
	var wrong []example
	for _, c := range counters {
		if c == nil {
			continue
		}
		for _, kept := range c.examples {
			for _, e := range kept {
				if counts, isWrong := rule(e.answers); counts && isWrong {
					wrong = append(wrong, e)
				}
			}
		}
	}
	for _, e := range best(wrong, most) {
		cases = append(cases, e.Case)
	}
	return cases
}
