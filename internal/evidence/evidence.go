// Package evidence counts trials by how they came out. Workers count, their counts merge in any order, and a run
// stores the sum. Nothing here says which outcome is wrong: a Rule does that later, so one count serves any default labels.
package evidence

import (
	"cmp"
	"strconv"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// A Test is a kind of trial. Only Name is needed.
type Test struct {
	Name string
	// IsClear, if set, gives Answers.Clear.
	IsClear func(*Trial) bool

	// Shows picks the trials that may serve as examples. So many Examples are kept of each Key or, with OfEachOutcome, of each of its Answers.
	Shows         func(Answers) bool
	Examples      int
	OfEachOutcome bool
	// ShowsEachEdit lets several examples have one text, if their edits differ.
	ShowsEachEdit bool
	// Interest, if set, orders them in place of the usual measure.
	Interest func(*schemas.Case) float64

	// MostParts, if not 0, is how many parts of a subject are followed. One that has more is dropped whole.
	MostParts int
}

var tests = map[string]*Test{}

// Declare enters a test, so that its stored counts can be read.
func Declare(t Test) *Test {
	tests[t.Name] = &t
	return &t
}

// A Key is what some trials are of.
type Key struct {
	Test          *Test
	Subject, Part string
}

// Of is the key of a subject that has no parts.
func (t *Test) Of(subject string) Key { return Key{Test: t, Subject: subject} }

// A Trial is what the model made of one text, and of any edit of it.
type Trial struct {
	Key
	schemas.Case
	// Weight is that of its row, where 0 stands for 1.
	Weight float64
	// Shift is how much likelier the edit made the label that it got. Only some tests need it.
	Shift float64
}

// Answers are how a trial came out. A label that it lacks is empty.
type Answers struct {
	Gold, Predicted, Edited string
	Clear                   bool
}

// Answers are the trial's.
func (t *Trial) Answers() Answers {
	a := answersOf(&t.Case)
	a.Clear = t.Test.IsClear != nil && t.Test.IsClear(t)
	return a
}

func answersOf(c *schemas.Case) Answers {
	return Answers{Gold: optional.Value(c.Label), Predicted: c.Predicted, Edited: optional.Value(c.EditedPredicted)}
}

// IsJudged reports whether there is a gold label, and an answer to hold against it.
func (a Answers) IsJudged() bool { return a.Gold != "" && a.Predicted != schemas.Abstained }

// IsMistake reports whether that answer is not the gold one.
func (a Answers) IsMistake() bool { return a.IsJudged() && a.Gold != a.Predicted }

// IsFlip reports whether the edit changed the label.
func (a Answers) IsFlip() bool { return a.Edited != "" && a.Edited != a.Predicted }

// IsHarmed reports whether it did so, and that corrected nothing. To abstain in place of a mistake is a correction too.
func (a Answers) IsHarmed() bool {
	isCorrected := a.Edited == a.Gold || a.IsMistake() && a.Edited == schemas.Abstained
	return a.IsFlip() && !isCorrected
}

// Any is true of all answers.
func Any(Answers) bool { return true }

func (a Answers) compare(b Answers) int {
	clarity := func(a Answers) string { return strconv.FormatBool(a.Clear) }
	return cmp.Or(cmp.Compare(a.Gold, b.Gold), cmp.Compare(a.Predicted, b.Predicted), cmp.Compare(a.Edited, b.Edited), cmp.Compare(clarity(a), clarity(b)))
}

// A Rule judges trials by their answers alone, so that it can judge another model's answers too.
type Rule func(Answers) (counts, isWrong bool)

// ByGoldLabel is wrong where the model's label is.
func ByGoldLabel(a Answers) (counts, isWrong bool) { return a.IsJudged(), a.IsMistake() }

// ByHarm is wrong where the edit changes the label, unless that corrects it.
func ByHarm(a Answers) (counts, isWrong bool) { return a.Edited != "", a.IsHarmed() }

// Always is for a test that is given only the trials that a finding is about.
func Always(Answers) (counts, isWrong bool) { return true, true }

// Only judges the trials that pass a test, and leaves out the rest.
func (r Rule) Only(holds func(Answers) bool) Rule {
	return func(a Answers) (counts, isWrong bool) {
		counts, isWrong = r(a)
		return counts && holds(a), isWrong
	}
}
