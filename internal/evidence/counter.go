package evidence

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// A Counter has the trials of one Key. A nil one has none.
type Counter struct {
	outcomes map[Answers]*Outcome
	// ordered are the same, once they have been sorted. Weights are added in that order, so that they give the same bits each time.
	ordered []*Outcome
	// examples are by their answers, or all under the zero ones.
	examples map[Answers][]example
}

// An Outcome is the trials that came out alike.
type Outcome struct {
	Answers
	metrics.Mass
}

type example struct {
	schemas.Case
	answers  Answers
	interest float64
	// isOfItsEdit is its test's ShowsEachEdit.
	isOfItsEdit bool
}

func (e example) repeats(other example) bool {
	return e.Text == other.Text && (!e.isOfItsEdit || optional.Value(e.EditedText) == optional.Value(other.EditedText))
}

// NewCounter has no trials yet.
func NewCounter() *Counter {
	return &Counter{outcomes: map[Answers]*Outcome{}, examples: map[Answers][]example{}}
}

// Add counts a trial.
func (c *Counter) Add(t *Trial) {
	answers := c.add(t.Answers(), metrics.MassOf(t.Weight))
	if t.Test.Shows != nil && t.Test.Shows(answers) {
		c.offer(t.Test, answers, &t.Case)
	}
}

// add gives its own copy of the answers. A row's strings may share the memory of its whole chunk, so none of those is kept.
func (c *Counter) add(answers Answers, trials metrics.Mass) Answers {
	o := c.outcomes[answers]
	if o == nil {
		o = &Outcome{Answers: answers.copied()}
		c.outcomes[o.Answers] = o
		c.ordered = nil
	}
	o.Mass = o.Plus(trials)
	return o.Answers
}

func (a Answers) copied() Answers {
	return Answers{strings.Clone(a.Gold), strings.Clone(a.Predicted), strings.Clone(a.Edited), a.Clear}
}

func (c *Counter) offer(test *Test, answers Answers, shown *schemas.Case) {
	interest := interestOf
	if test.Interest != nil {
		interest = test.Interest
	}
	e := example{*shown, answers, interest(shown), test.ShowsEachEdit}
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
		if len(kept) < n && !slices.ContainsFunc(kept, e.repeats) {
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

// Outcomes has each combination of answers that occurred, in order.
func (c *Counter) Outcomes() []*Outcome {
	if c == nil {
		return nil
	}
	if c.ordered == nil {
		c.ordered = slices.SortedFunc(maps.Values(c.outcomes), func(a, b *Outcome) int { return a.compare(b.Answers) })
	}
	return c.ordered
}

// Where gives the trials whose answers pass a test.
func (c *Counter) Where(holds func(Answers) bool) metrics.Mass {
	return c.By(func(a Answers) (counts, isWrong bool) { return holds(a), false }).Tried
}

// A Count is what a rule makes of some trials.
type Count struct{ Tried, Wrong metrics.Mass }

// Plain is for trials that have no weights.
func Plain(wrong, tried int64) Count { return Count{metrics.Plain(tried), metrics.Plain(wrong)} }

// Less leaves out some of its own trials.
func (c Count) Less(some Count) Count {
	return Count{c.Tried.Less(some.Tried), c.Wrong.Less(some.Wrong)}
}

// Rate is the weighted share that is wrong, or 0 of none.
func (c Count) Rate() float64 {
	if c.Tried.N == 0 {
		return 0
	}
	return min(1, c.Wrong.Weight/c.Tried.Weight)
}

// By judges its trials.
func (c *Counter) By(rule Rule) (count Count) {
	for _, o := range c.Outcomes() {
		counts, isWrong := rule(o.Answers)
		if counts {
			count.Tried = count.Tried.Plus(o.Mass)
		}
		if counts && isWrong {
			count.Wrong = count.Wrong.Plus(o.Mass)
		}
	}
	return count
}

// All gives every example that it has, the most telling first.
func (c *Counter) All() []schemas.Case { return casesOf(math.MaxInt, Always, c) }

// ExamplesOf gives the most telling of the trials that a rule finds wrong, in some counters.
func ExamplesOf(rule Rule, counters ...*Counter) []schemas.Case { return casesOf(3, rule, counters...) }

func casesOf(most int, rule Rule, counters ...*Counter) (cases []schemas.Case) {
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
