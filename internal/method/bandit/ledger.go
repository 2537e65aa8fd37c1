// Package bandit is the bandit's bookkeeping for word sensitivity: which probes
// a round asks for, what they showed, and how the words then rank.
package bandit

import (
	"slices"

	"github.com/drivel-go/drivel/internal/method/policy"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/schemas"
)

// Settings are fixed for a run.
type Settings struct {
	Seed   uint64
	Policy string
	// Exhaustive tries everything in one round, and then plays the bandit for Steps.
	Exhaustive bool
	Steps      int64
	// Budget bounds the model calls otherwise.
	Budget int64
	// A sentence has up to Replacements, of which a pull under a budget takes PerPull.
	Replacements, PerPull int64
	// Epsilon is ε in a pull's reward, ε·r₁ + (1 − ε)·r₂.
	Epsilon float64
	// BatchBytes is about how much text one batch of probes puts to the models.
	BatchBytes int64
}

// A Ledger is all that is known. It passes from round to round.
type Ledger []Word

// A Word is an arm and what has come of it.
type Word struct {
	Index schemas.Arm
	Arm   policy.Arm
	// Tried are the first of its sentences.
	Tried []Tried
	Calls int64
}

// Tried is what one sentence has shown.
type Tried struct {
	Original      schemas.Verdict
	Trials, Flips int64
	Spare         []schemas.Trial
	// Margins are those of the original's label in each trial. Only the margin policy keeps them.
	Margins []float64 `json:",omitempty"`
}

// An Outcome is the little that the ledger needs of a finished probe.
type Outcome struct {
	Word            string
	RowIndex, Calls int64
	Tried
}

// OutcomeOf sums up a probe.
func OutcomeOf(p schemas.Probe) Outcome {
	o := Outcome{p.Word, p.Row.RowIndex, p.Calls, Tried{Original: p.Original, Trials: int64(len(p.Trials)), Spare: p.Spare}}
	for _, t := range p.Trials {
		if t.Verdict.Label != p.Original.Label {
			o.Flips++
		}
		o.Margins = append(o.Margins, t.Verdict.Margin)
	}
	return o
}

// Open starts a ledger. The most frequent words come first.
func (s Settings) Open(arms []schemas.Arm) Ledger {
	l := make(Ledger, len(arms))
	for i, a := range arms {
		l[i] = Word{Index: a, Arm: policy.NewArm(seed.Rand(s.Seed, "prior", a.Word))}
	}
	return l
}

// Record enters the outcomes of the last round, in the order of their probes.
func (s Settings) Record(l Ledger, outcomes []Outcome) {
	byName, originals := make(map[string]*Word, len(l)), l.originals()
	for i := range l {
		byName[l[i].Index.Word] = &l[i]
	}
	for _, o := range outcomes {
		w := byName[o.Word]
		if w.Calls += o.Calls; o.Original.Asked && !originals[o.RowIndex].Asked {
			w.Calls, originals[o.RowIndex] = w.Calls+1, o.Original
		}
		t := &w.Tried[slices.IndexFunc(w.Index.Sentences, func(s schemas.Sentence) bool { return s.RowIndex == o.RowIndex })]
		t.Original = o.Original
		t.Trials += o.Trials
		t.Flips += o.Flips
		t.Spare = append(t.Spare, o.Spare...)
		if s.readsMargins() {
			t.Margins = append(t.Margins, o.Margins...)
		}
		if w.Arm.Pending = 0; o.Trials > 0 && !s.Exhaustive {
			// The share that flipped is r₁'s expectation, and has less noise.
			w.Arm.Reward += s.reward(float64(o.Flips)/float64(o.Trials), o.Flips > 0)
			w.Arm.Pulls++
		}
	}
}

// reward is SMAB's local sensitivity, from whether one replacement flips and whether any does.
func (s Settings) reward(one float64, some bool) float64 {
	if !some {
		return 0
	}
	return float64(s.Epsilon*one) + (1 - s.Epsilon)
}

// originals are the verdicts already paid for, by row.
func (l Ledger) originals() map[int64]schemas.Verdict {
	known := map[int64]schemas.Verdict{}
	for _, w := range l {
		for i, t := range w.Tried {
			if t.Original.Asked {
				known[w.Index.Sentences[i].RowIndex] = t.Original
			}
		}
	}
	return known
}
