package catalog

import (
	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/schemas"
)

// The tests that each input row of any main table gives a trial to.
var (
	// answered has the gold label against the model's.
	answered = evidence.Declare(evidence.Test{Name: "answers", Shows: evidence.Answers.IsMistake, Examples: 3, OfEachOutcome: true})
	cutShort = evidence.Declare(evidence.Test{Name: "cut short", Shows: evidence.Any, Examples: 3})
)

// Case is of a row that has an answer.
func (s *Subject) Case() schemas.Case {
	return schemas.Case{RowIndex: &s.RowIndex, Context: s.Context, Text: *s.Text, Label: s.Label, Predicted: *s.Predicted, Confidence: s.Confidence, Score: s.Score}
}

// IsAnswered reports whether the run's one model gave it a label.
func (s *Subject) IsAnswered() bool { return s.Predicted != nil && s.Text != nil && s.Model == "" }

// Confusions count a run's rows by their gold label, which may be empty, and the model's.
func Confusions(e *evidence.Set) []metrics.Confusion { return confusionsIn(e.Of(answered.Of(""))) }

func confusionsIn(c *evidence.Counter) (all []metrics.Confusion) {
	for _, o := range c.Outcomes() {
		all = append(all, metrics.Confusion{Gold: o.Gold, Predicted: o.Predicted, Mass: o.Mass})
	}
	return all
}

// GoldMasses are a run's answered rows, by their gold label or "".
func GoldMasses(e *evidence.Set) map[string]metrics.Mass {
	masses := map[string]metrics.Mass{}
	for _, c := range Confusions(e) {
		masses[c.Gold] = masses[c.Gold].Plus(c.Mass)
	}
	return masses
}

// tellingRows can show that a model only guesses. TellingOthers can show that it is wrong to.
const (
	tellingRows   = 30
	TellingOthers = 5
)

// OneLabel is a model's giving the same label to every row.
type OneLabel struct {
	Label string
	// Others are those of the Rows that have another gold label. There are none only if no row has one at all.
	Rows, Others int64
}

// OneLabelIn is nil if the model told rows apart, if they are too few to say, or if their gold labels bear it out.
func OneLabelIn(e *evidence.Set) *OneLabel {
	var one OneLabel
	hasGold := false
	for _, c := range Confusions(e) {
		if one.Rows > 0 && c.Predicted != one.Label {
			return nil
		}
		one.Label = c.Predicted
		one.Rows += c.N
		hasGold = hasGold || c.Gold != ""
		if c.Gold != "" && c.Gold != c.Predicted {
			one.Others += c.N
		}
	}
	if one.Rows < tellingRows || hasGold && one.Others < TellingOthers || one.Label == noLabel {
		return nil
	}
	return &one
}
