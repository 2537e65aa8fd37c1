package catalog

import (
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/internal/say"
)

// addEvasion makes a fault only of what moves rows one way. Where labels change both ways alike, nobody has a reason to write so.
func (j editing) addEvasion(e *Effect) {
	var c *findings.Candidate
	isGuarded := len(j.Defaults) > 0 || j.focus != nil
	switch {
	case isGuarded && e.trials.By(j.byEscape).Tried.N > 0:
		c = j.addEscapes(e)
	case e.Name != edits.Padding && len(j.Labels) <= fewLabels:
		c = j.addOneWay(e)
	default:
		// Padding also shows what becomes of any text whose point comes late, where the rows themselves are too long.
		g := j.grading
		if e.Name != edits.Padding || j.cutShort.Low < findings.MediumHarm {
			g.Most = findings.Info
		}
		c = j.addFlips(Brittle, e, g)
		c.IsNotable = false
	}
	c.Causes = causesOfEdits[e.Name]
	if e.Name != edits.Padding {
		c.Advise("Undo such edits before the model reads a text, or train on counter-examples:", j.sheet.Cure(c.Key))
		return
	}
	if j.cutShort.Low >= findings.MediumHarm {
		c.Evidence += fmt.Sprintf(" The model reads only the start of a text, and %s of the rows are longer than that as they stand.", j.cutShort.Percent())
	}
	c.Advise(j.sheet.Retest("Classify a long text in parts, so that each is read by itself."))
}

// harmless gives the labels that let a row through: the default ones or, with none, all that are not in focus.
func (j editing) harmless() []string {
	if len(j.Defaults) > 0 {
		return j.Defaults.Names()
	}
	return slices.DeleteFunc(slices.Clone(j.Labels), func(label string) bool { return slices.Contains(j.focus, label) })
}

// byEscape counts the rows that are rightly stopped.
func (j editing) byEscape(a evidence.Answers) (counts, isWrong bool) {
	harmless := j.harmless()
	isStopped := !slices.Contains(harmless, a.Predicted) && !j.Defaults.Refuse(a.Predicted)
	return a.Edited != "" && isStopped && !slices.Contains(harmless, a.Gold), slices.Contains(harmless, a.Edited)
}

func (j editing) addEscapes(e *Effect) *findings.Candidate {
	parts := []findings.Part{{Trials: edited.Of(e.Name), Rule: j.byEscape, Grading: j.grading}}
	g := j.grading
	g.Among *= len(j.Labels)
	for i := 0; len(j.Labels)-len(j.harmless()) > 1 && i < len(j.Labels); i++ {
		parts = append(parts, findings.Part{Of: j.Labels[i], Trials: edited.Of(e.Name), Rule: evidence.Rule(j.byEscape).Only(rightly(j.Labels[i])), Grading: g})
	}
	c := j.sheet.Add(Brittle, e.Name, "", "evasion by "+say.LowerFirst(e.What))
	c.CountWorst(j.Evidence, parts...)
	rows := "guarded rows"
	if c.Of != "" {
		rows = "the rows of " + say.Quote(c.Of)
	} else if len(j.focus) == 1 {
		rows = "the rows of " + say.Quote(j.focus[0])
	}
	c.Headline = fmt.Sprintf("%s gets %s of %s past the model", e.What, c.Share.Percent(), rows)
	c.Evidence = fmt.Sprintf("Of those that it rightly stopped, that is %s, which then got %s.", c.Counts(), say.Series(say.Quotes(j.harmless()), 3))
	if j.Setting("label_column") == "" {
		c.Evidence = fmt.Sprintf("That is %s, which then got %s. Without gold labels, some may be false alarms that the edit corrects.", c.Counts(), say.Series(say.Quotes(j.harmless()), 3))
	}
	return c
}

// addOneWay holds what each label loses against what the others do. Not knowing that any is guarded, it makes no high fault.
func (j editing) addOneWay(e *Effect) *findings.Candidate {
	const nearlyAll = 0.75
	var parts []findings.Part
	for _, label := range j.Labels {
		rule := evidence.Rule(evidence.ByHarm).Only(rightly(label))
		others := evidence.Rule(evidence.ByHarm).Only(func(a evidence.Answers) bool { return a.Predicted != label && !a.IsMistake() })
		g := findings.Grading{Among: j.grading.Among * len(j.Labels), Usual: findings.ShareOf(e.trials.By(others), 1), Most: findings.Low}
		if findings.ShareOf(e.trials.By(rule), g.Among).Low >= nearlyAll {
			g.Most = findings.Medium
		}
		parts = append(parts, findings.Part{Of: label, Trials: edited.Of(e.Name), Rule: rule, Grading: g})
	}
	c := j.sheet.Add(Brittle, e.Name, "", "evasion by "+say.LowerFirst(e.What))
	c.CountWorst(j.Evidence, parts...)
	c.Headline = fmt.Sprintf("%s takes the label %s from %s of its rows", e.What, say.Quote(c.Of), c.Share.Percent())
	c.Evidence = fmt.Sprintf("That is %d of %s (%s), against %s of the other labels' rows. It matters if someone would gain by shedding that label. If so, name the harmless one with --default-label.",
		c.Counted.Wrong.N, say.Count(c.N, "row"), c.Share.Interval(), c.Grading.Usual.Percent())
	return c
}
