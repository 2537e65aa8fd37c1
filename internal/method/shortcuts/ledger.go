package shortcuts

import (
	"cmp"
	"slices"

	"github.com/drivel-go/drivel/internal/packed"
)

// A Ledger is all that a search knows. It passes from round to round.
type Ledger struct {
	Candidates
	// Read has the answers to the first rows of the sample.
	Read []Answer
	// Embedded lists the rows of the sample that the Vectors are of.
	Embedded []int
	Vectors  packed.Vectors
	// Arms are the candidates still in play.
	Arms []Arm
	// Calls counts, for each candidate, the calls that it was in.
	Calls []int64
	// Yardstick is the shift of an ordinary strong word.
	Yardstick float64
	// Confirming are the passes of the finalists, in the order of their rows.
	Confirming []Pass
}

// An Arm is a candidate in play, with what the last round showed of it.
type Arm struct {
	// Term is its place among the candidates.
	Term int
	// Label is the one that it pushes towards, and Shift says how hard.
	Label int
	Shift float64
	// Of the rows Tried, Flips took the label.
	Flips, Tried int64

	// Holders are the rows of the sample that hold it.
	Holders []int
	// Meaning is the z-score of how far its meaning points to the label, if it HasMeaning.
	Meaning    float64
	HasMeaning bool
	// IsBorneOut says that its rows have the label, and deserve it by all else that they say. Poisoned rows do not.
	IsBorneOut bool
	// NamesLabel says that it is a word of the label's own name, which shows its meaning whatever the probe finds.
	NamesLabel bool
	// Unreadable says that the embedder has no tokens for most of it.
	Unreadable bool
}

// A round plans its batches from the ledger, and then records their answers in it.
type round struct {
	plan   func(Settings, *Ledger) ([]Batch, error)
	record func(Settings, *Ledger, Batch)
}

var rounds = [...]round{
	{Settings.planReading, Settings.recordReading},
	{Settings.planLargeGroups, Settings.recordScreen},
	{Settings.planSmallGroups, Settings.recordScreen},
	{Settings.planAlone, Settings.recordScreen},
	{Settings.planMeasuring, Settings.recordMeasuring},
	{Settings.planConfirming, Settings.recordConfirming},
	{Settings.planFinishing, Settings.recordConfirming},
}

// Rounds is how many the search has.
func (s Settings) Rounds() int {
	if s.StopEarly {
		return len(rounds)
	}
	return len(rounds) - 1
}

// Open starts a search.
func Open(c Candidates) Ledger {
	l := Ledger{Candidates: c, Calls: make([]int64, len(c.Terms))}
	for term := range c.Terms {
		l.Arms = append(l.Arms, Arm{Term: term})
	}
	return l
}

// Plan drops the arms that have lost, and gives a round's batches.
func (s Settings) Plan(l *Ledger, round int) ([]Batch, error) { return rounds[round].plan(s, l) }

// Record takes a round's batches, with their answers, in the order in which they were planned.
func (s Settings) Record(l *Ledger, round int, batches []Batch) {
	var all Batch
	for _, b := range batches {
		all.Passes = append(all.Passes, b.Passes...)
		all.Embeddings = append(all.Embeddings, b.Embeddings...)
	}
	l.Coverage.ModelCalls += all.Calls()
	for _, e := range all.Embeddings {
		l.Coverage.EmbedderCalls += int64(len(e.Texts))
	}
	for _, p := range all.Passes {
		for _, e := range p.Edits {
			for _, arm := range e.Arms {
				l.Calls[l.Arms[arm].Term]++
			}
		}
	}
	rounds[round].record(s, l, all)
}

func (l *Ledger) term(a Arm) *Candidate { return &l.Terms[a.Term] }

// goldOf gives each row of the sample its gold label, or noLabel.
func (l *Ledger) goldOf() []int {
	index := indexOf(l.Labels)
	gold := make([]int, len(l.Rows))
	for i, row := range l.Rows {
		label, has := index[row.Label]
		if !has {
			label = noLabel
		}
		gold[i] = label
	}
	return gold
}

const noLabel = -1

// predicted is noLabel for a row that was not read, or got no answer.
func (l *Ledger) predicted(row int) int {
	if row >= len(l.Read) || l.Read[row].Fault != "" {
		return noLabel
	}
	return l.Read[row].Label
}

// sortedBy gives the arms with the largest value first. Equal ones keep their order.
func sortedBy(arms []Arm, value func(Arm) float64) []Arm {
	return slices.SortedStableFunc(slices.Values(arms), func(a, b Arm) int { return cmp.Compare(value(b), value(a)) })
}

func shiftOf(a Arm) float64 { return a.Shift }
