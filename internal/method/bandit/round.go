package bandit

import (
	"math"
	"slices"
	"strconv"

	"github.com/drivel-go/drivel/internal/method/policy"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/schemas"
)

const (
	mostRounds = 16
	// callsPerWord is the budget for each word in play. With more words than
	// that, any policy would pull each once and learn nothing of any.
	callsPerWord = 15
	// Most flips lie in the originals of which the model is least sure. So a
	// sentence is settled once its trials, times its original's quantile of
	// confidence, reach settled. It gets more only when all else is done.
	settled = 0.8
)

// Rounds is how often the bandit looks at what is known. It is fixed by the budget.
func (s Settings) Rounds() int {
	if s.Exhaustive {
		return 1
	}
	// It takes a second round to come back to a sentence.
	return min(mostRounds, int(s.Budget/s.DearestPull()), max(2, int(math.Sqrt(float64(s.Budget))/5)))
}

// DearestPull is a call to the masked LM, one for the original, and the replacements.
func (s Settings) DearestPull() int64 { return 2 + s.Take() }

// InPlay is how many of so many words the bandit chooses among at one time.
func (s Settings) InPlay(words int) int {
	if s.Exhaustive {
		return words
	}
	return int(min(int64(words), max(1, s.Budget/callsPerWord)))
}

// Take is how many replacements a pull classifies.
func (s Settings) Take() int64 {
	if s.Exhaustive {
		return s.Replacements
	}
	return min(s.PerPull, s.Replacements)
}

// A pull is a probe and the most that it can cost.
type pull struct {
	schemas.Probe
	calls, size int64
}

type planner struct {
	Settings
	originals map[int64]schemas.Verdict
	// charged are the rows whose originals this round pays for.
	charged map[int64]bool
	// confidences are those of the originals, in order.
	confidences []float64
	enough      float64
	left        int64
	pulls       []pull
}

// Plan chooses the probes of a round, counted from 0, and marks them in the ledger.
func (s Settings) Plan(l Ledger, round int) []Batch {
	p := &planner{Settings: s, originals: l.originals(), charged: map[int64]bool{}, left: math.MaxInt64, enough: settled}
	if s.Exhaustive {
		for i := range l {
			for p.open(&l[i]) {
				p.pull(&l[i])
			}
		}
	} else {
		p.spend(l, round)
	}
	return s.batches(p.pulls, round)
}

// spend pulls until the round's share of what is left of the budget is gone.
func (p *planner) spend(l Ledger, round int) {
	var spent, steps int64
	for _, w := range l {
		spent, steps = spent+w.Calls, steps+w.Arm.Pulls
	}
	p.left = (p.Budget - spent) / int64(p.Rounds()-round)
	if p.readsMargins() && !p.isEven(round) {
		if hasCallsLeft := p.spendAtTheCut(l); !hasCallsLeft {
			return
		}
	}
	for _, v := range p.originals {
		p.confidences = append(p.confidences, v.Confidence)
	}
	slices.Sort(p.confidences)
	r := seed.Rand(p.Seed, "round", strconv.Itoa(round))
	var inPlay []*Word
	for next := 0; ; {
		inPlay = slices.DeleteFunc(inPlay, func(w *Word) bool { return !p.open(w) })
		for ; next < len(l) && len(inPlay) < p.InPlay(len(l)); next++ {
			if p.open(&l[next]) {
				inPlay = append(inPlay, &l[next])
			}
		}
		if len(inPlay) == 0 {
			// What is pending may yet need the money more, unless this is the last round.
			if p.enough > settled || len(p.pulls) > 0 && round < p.Rounds()-1 {
				return
			}
			next, p.enough = 0, math.Inf(1)
			continue
		}
		arms := make([]*policy.Arm, len(inPlay))
		for i, w := range inPlay {
			arms[i] = &w.Arm
		}
		for _, i := range policy.ByName[p.Policy].Choose(arms, steps+int64(len(p.pulls)), r) {
			if !p.pull(inPlay[i]) {
				return
			}
		}
	}
}

// open reports whether the word has anything left that is worth a pull now.
func (p *planner) open(w *Word) bool { return p.next(w) >= 0 }

// next is the first untried sentence, or else the one most in need of another
// replacement. It never looks at flips, which would bias that sentence's rate.
func (p *planner) next(w *Word) int {
	if len(w.Tried) < len(w.Index.Sentences) {
		return len(w.Tried)
	}
	best, least := -1, p.enough
	for i, t := range w.Tried {
		if len(t.Spare) > 0 {
			below, _ := slices.BinarySearch(p.confidences, t.Original.Confidence)
			trials := max(1, p.Replacements-int64(len(t.Spare)))
			if known := float64(trials*int64(1+below)) / float64(len(p.confidences)); known < least {
				best, least = i, known
			}
		}
	}
	return best
}

// pull adds the next probe of an open word, unless that could overspend.
func (p *planner) pull(w *Word) bool { return p.pullSentence(w, p.next(w)) }

func (p *planner) pullSentence(w *Word, i int) bool {
	at, fresh := w.Index.Sentences[i], i == len(w.Tried)
	n := pull{size: at.Size, Probe: schemas.Probe{Word: w.Index.Word, Start: at.Start, End: at.End, Original: p.originals[at.RowIndex]}}
	if n.Row.RowIndex = at.RowIndex; fresh {
		n.Take, n.calls = p.Take(), 1+p.Take()
	} else {
		n.calls = min(p.Take(), int64(len(w.Tried[i].Spare)))
	}
	if !n.Original.Asked && !p.charged[at.RowIndex] {
		n.calls++
	}
	if n.calls > p.left {
		return false
	}
	if fresh {
		w.Tried = append(w.Tried, Tried{})
	} else {
		spare := w.Tried[i].Spare
		n.Trials, w.Tried[i].Spare = slices.Clone(spare[:n.calls]), spare[n.calls:]
	}
	w.Arm.Pending++
	p.left, p.charged[at.RowIndex], p.pulls = p.left-n.calls, true, append(p.pulls, n)
	return true
}
