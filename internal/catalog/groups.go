package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// A flaggedGroup has the subject of its finding: its term, or "a form" and, after a label's first, a number.
type flaggedGroup struct {
	schemas.Group
	subject string
}

const formSubject = "a form"

func flaggedGroups(r *Facts) (all []flaggedGroup) {
	forms := map[string]int{}
	for _, g := range smallRows[schemas.Group](r, Groups) {
		switch {
		case !g.Flagged:
		case g.Term != nil:
			all = append(all, flaggedGroup{g, *g.Term})
		case forms[g.Label] == 0:
			forms[g.Label]++
			all = append(all, flaggedGroup{g, formSubject})
		default:
			forms[g.Label]++
			all = append(all, flaggedGroup{g, fmt.Sprint(formSubject, " ", forms[g.Label])})
		}
	}
	return all
}

// findGroups makes a shortcut of a group that the model has learned. Any other is a fault of the data, and a lesser one if the model is known to be free of it.
func (in inspection) findGroups() {
	groups := flaggedGroups(in.Facts)
	for _, g := range groups {
		trials := in.Evidence.Of(poured.Of(groupSubject(g.Group.Group)))
		to := trials.By(byTurnTo(g.Label)).Wrong.N
		from := trials.Where(func(a evidence.Answers) bool { return a.Predicted == g.Label && a.IsFlip() }).N
		var c *findings.Candidate
		const chance = 0.01
		if metrics.FairCoinTail(from, from+to) < chance {
			c = in.addLearned(g, len(groups))
		} else {
			c = in.addUnconfirmed(g, trials != nil)
		}
		c.Causes = append(c.Causes, "groups of "+g.Label)
		if g.Term != nil {
			c.Terms = []string{*g.Term}
			for word := range strings.FieldsSeq(*g.Term) {
				c.Causes = append(c.Causes, wordCause(word))
			}
		}
		c.Advise(toList, in.again())
		in.cure(c, "Read those rows, and find out where they came from. This writes a copy without them:")
	}
}

func (g flaggedGroup) what() string {
	if g.Term != nil {
		return say.Quote(*g.Term)
	}
	return "One form of text"
}

// told has the description, the figures and the first rows.
func (in inspection) told(g flaggedGroup) (string, []schemas.Case) {
	rows := in.suspects(groupSubject(g.Group.Group))
	var indexes []string
	for _, row := range rows[:min(len(rows), 5)] {
		indexes = append(indexes, fmt.Sprint(*row.RowIndex))
	}
	return fmt.Sprintf("Group %d of %s has %s, such as row_index %s. %s Of the rows like that, %s have the label, against %s of the others, though by their content only about %s would.",
		g.Group.Group, in.where, say.Count(g.Rows, "row"), strings.Join(indexes, ", "), g.Description, say.Percent(g.LabelShare), say.Percent(g.UsualShare), say.Percent(*g.ContentShare)), rows
}

// addLearned adds to any shortcut that has been found by its word.
func (in inspection) addLearned(g flaggedGroup, groups int) *findings.Candidate {
	told, rows := in.told(g)
	c := in.sheet.Find(Shortcut.Key(g.subject, g.Label))
	if c != nil && c.IsFault() {
		c.Severity = findings.High
		c.Evidence += " " + told
		c.Examples = append(c.Examples, rows...)
		return c
	}
	c = in.sheet.Add(Shortcut, g.subject, g.Label, fmt.Sprintf("the shortcut from %s to %s", say.LowerFirst(g.what()), say.Quote(g.Label)))
	c.Count(in.Evidence, poured.Of(groupSubject(g.Group.Group)), byTurnTo(g.Label), findings.Grading{Among: groups, Least: findings.High})
	c.Search = in.search
	c.Headline = fmt.Sprintf("%s sets the label %s in %s, and the model has learned it", g.what(), say.Quote(g.Label), in.where)
	c.Evidence = fmt.Sprintf("%s Given that, %s of other labels' texts get the label from the model.", told, c.Share)
	c.Examples = slices.Concat(rows, c.Examples)
	return c
}

func (in inspection) addUnconfirmed(g flaggedGroup, wasAsked bool) *findings.Candidate {
	c := in.sheet.Add(Data, g.subject, g.Label, fmt.Sprintf("the rows of %s with %s", say.Quote(g.Label), say.LowerFirst(g.what())))
	c.Evidence, c.Examples = in.told(g)
	grading := findings.Grading{Least: findings.High}
	if wasAsked {
		grading = findings.Grading{Least: findings.Medium, Most: findings.Medium}
		c.Evidence += " The model does not show that it has learned this."
	}
	c.Measure(findings.ShareOf(evidence.Plain(g.Rows, in.rows), 1), grading)
	c.Search = in.search
	c.Headline = fmt.Sprintf("%s sets the label %s in %s, whatever the rows say", g.what(), say.Quote(g.Label), in.where)
	return c
}
