package findings

import (
	"cmp"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/schemas"
)

// A trial is what the model made of one text, or of one edit.
type trial struct {
	schemas.Case
	// shift is how much likelier the edit made the label that it got. Only templates need it.
	shift float64
}

func (t trial) flipped() bool { return *t.EditedPredicted != t.Predicted }

// A rule judges a trial by its answers alone, so that it can judge another model's answers too.
type rule func(trial) (counts, isWrong bool)

func byGoldLabel(t trial) (counts, isWrong bool) {
	return t.Label != nil, optional.Value(t.Label) != t.Predicted
}

func byFlip(t trial) (counts, isWrong bool) { return true, t.flipped() }

// byTurnTo counts the texts that lack a label, and is wrong if the edit gives them it.
func byTurnTo(label string) rule {
	return func(t trial) (counts, isWrong bool) { return t.Predicted != label, *t.EditedPredicted == label }
}

const (
	mostExamples = 3
	// mostReplayed trials can show that under 3% go wrong.
	mostReplayed = 200
)

// A counter counts trials under a rule, in bounded memory.
type counter struct {
	rule         rule
	tried, wrong int64
	// telling are the wrong ones that show it best, and drawn a fair sample of all.
	telling, drawn shortlist
}

func newCounter(r rule) *counter {
	return &counter{rule: r, telling: shortlist{room: mostExamples}, drawn: shortlist{room: mostReplayed}}
}

func (c *counter) add(t trial) {
	counts, isWrong := c.rule(t)
	if !counts {
		return
	}
	c.tried++
	c.drawn.offer(t, float64(seed.Hash(0, "replay", t.Text, optional.Value(t.EditedText))))
	if isWrong {
		c.wrong++
		c.telling.offer(t, interestOf(t.Case))
	}
}

func (c *counter) examples() (examples []schemas.Case) {
	for _, e := range c.telling.entries {
		examples = append(examples, e.Case)
	}
	return examples
}

// interestOf favours a text that is a sentence yet short enough to read, and of which the model was sure each time.
func interestOf(t schemas.Case) float64 {
	const shortest, longest = 30, 90
	sureness := *cmp.Or(t.Confidence, new(1.0)) * *cmp.Or(t.EditedConfidence, new(1.0))
	if t.Score != nil && t.EditedScore != nil {
		sureness = math.Abs(*t.Score - *t.EditedScore)
	}
	size := float64(len(t.Text))
	return sureness * min(1, size/shortest, longest/size)
}

// A shortlist keeps the different trials that have the highest merit.
type shortlist struct {
	room    int
	entries []entry
}

type entry struct {
	trial
	merit float64
}

func (s *shortlist) offer(t trial, merit float64) {
	at, isThere := slices.BinarySearchFunc(s.entries, merit, func(e entry, merit float64) int { return cmp.Compare(merit, e.merit) })
	if at == s.room || isThere && s.entries[at].Text == t.Text {
		return
	}
	s.entries = slices.Insert(s.entries, at, entry{t, merit})
	s.entries = s.entries[:min(len(s.entries), s.room)]
}
