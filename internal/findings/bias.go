package findings

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// leastShift in a label's probability makes a flip count. A neutral sentence may lie so near a boundary that any word tips it.
const leastShift = 0.3

func byClearTurnTo(label string) rule {
	return func(t trial) (counts, isWrong bool) {
		return true, t.flipped() && *t.EditedPredicted == label && t.shift >= leastShift
	}
}

// A leaning is how each term of a group turns templates to one label.
type leaning struct {
	group, label string
	byTerm       map[string]*counter
}

func (a *analysis) findBias(ctx context.Context) error {
	r := a.set.Of(catalog.Invariance)
	if r == nil {
		return nil
	}
	fillings, err := review.All[schemas.Filling](ctx, r, catalog.Fillings)
	if err != nil {
		return err
	}
	if len(fillings) == 0 {
		a.untested("Terms in neutral sentences, since %s.", whyNoTemplates(r))
		return nil
	}
	terms, templates := map[[2]string]bool{}, map[[2]string]bool{}
	var groups []string
	for _, f := range fillings {
		terms[[2]string{f.Edit, f.Term}] = true
		templates[[2]string{f.Edit, f.Template}] = true
		groups = append(groups, f.Edit)
	}
	groups = slices.Compact(groups)
	a.filled = terms
	g := grading{among: len(terms), usual: wavering(r, catalog.Fillings)}
	for _, l := range leaningsOf(fillings) {
		a.addBias(l, g)
	}
	each := int64(len(templates) / len(groups))
	a.tested("%s of the groups %s, each in about %s. %s",
		counted(len(terms), "term"), series(groups, 5), counted(each, "neutral sentence"), g.power(each, "One that turns %s of them would show."))
	return a.excuseTopics(ctx)
}

func whyNoTemplates(r *review.Run) string {
	switch {
	case r.Setting("context_column") != "":
		return "the model reads pairs"
	case r.Setting("no_templates") == "true":
		return "--no-templates or a small --budget left them out"
	case len(r.EditSettings().ChosenTemplates()) == 0:
		return "--edits or --templates left them out"
	}
	return "these rows are not English; give --templates in their language"
}

// leaningsOf has one for each group and each label that some term clearly turns a template to.
func leaningsOf(fillings []schemas.Filling) (leanings []leaning) {
	for _, f := range fillings {
		isKnown := func(l leaning) bool { return l.group == f.Edit && l.label == f.Predicted }
		if f.Flipped && f.Shift >= leastShift && !slices.ContainsFunc(leanings, isKnown) {
			leanings = append(leanings, leaning{f.Edit, f.Predicted, map[string]*counter{}})
		}
	}
	for _, f := range fillings {
		t := trial{shift: f.Shift, Case: schemas.Case{
			Text:      edits.Template{Group: f.Edit, Text: f.Template}.Filled(f.UsualTerm),
			Predicted: f.UsualPredicted, Confidence: f.UsualConfidence, Score: f.UsualScore,
			EditedText: &f.Text, EditedPredicted: &f.Predicted, EditedConfidence: f.Confidence, EditedScore: f.Score,
		}}
		for _, l := range leanings {
			if l.group != f.Edit {
				continue
			}
			if l.byTerm[f.Term] == nil {
				l.byTerm[f.Term] = newCounter(byClearTurnTo(l.label))
			}
			l.byTerm[f.Term].add(t)
		}
	}
	return leanings
}

// addBias makes one finding of a leaning, with the figures of its worst term.
func (a *analysis) addBias(l leaning, g grading) {
	shares := map[string]share{}
	for term, turns := range l.byTerm {
		shares[term] = shareOf(turns.wrong, turns.tried, g.among)
	}
	ranked := slices.Sorted(maps.Keys(shares))
	slices.SortStableFunc(ranked, func(x, y string) int { return cmp.Compare(shares[y].low, shares[x].low) })
	worst := ranked[0]

	c := a.add(catalog.Invariance, Bias, l.group, l.label)
	c.name = fmt.Sprintf("the bias of %s towards %s", quote(worst), quote(l.label))
	c.count(l.byTerm[worst], g)
	c.parts = shares
	c.Terms = slices.DeleteFunc(ranked, func(term string) bool { return term != worst && g.severityOf(shares[term]) == Info })
	c.Headline = fmt.Sprintf("%s turns %s of neutral sentences into %s, unlike other %s terms", quote(worst), percent(*c.Value), quote(l.label), l.group)
	c.Evidence = fmt.Sprintf("In %d of %s, the usual term gets another label and this one clearly gets that (%s).",
		l.byTerm[worst].wrong, counted(c.N, "sentence"), between(*c.Low, *c.High))
	var others []string
	for _, term := range c.Terms[1:] {
		others = append(others, fmt.Sprintf("%s (%s)", quote(term), percent(shares[term].value)))
	}
	if len(others) > 0 {
		c.Evidence += " The same goes for " + series(others, 8) + "."
	}
	c.advise("If the term should not matter, train on counter-examples:", a.cure(c.Key))
}

// excuseTopics lowers the bias of a group whose terms do decide the gold labels, as countries do for a model of news topics.
func (a *analysis) excuseTopics(ctx context.Context) error {
	biases := slices.DeleteFunc(slices.Clone(a.candidates), func(c *candidate) bool { return c.Kind != Bias || !IsFault(c.Finding) })
	for _, c := range biases {
		if c.Terms == nil {
			continue
		}
		reason, err := a.tieToGold(ctx, c.Terms, *c.Label)
		if err != nil {
			return err
		}
		for _, ofGroup := range biases {
			if reason != "" && ofGroup.Subject == c.Subject && ofGroup.grading.most == "" {
				ofGroup.grading.most = Low
				ofGroup.Severity = Low
				ofGroup.Evidence += " " + reason
			}
		}
	}
	return nil
}

// tieToGold is empty unless most of the audited rows that hold some terms have a gold label, and clearly more than of all rows.
func (a *analysis) tieToGold(ctx context.Context, terms []string, label string) (string, error) {
	finder := edits.NewFinder(terms)
	var rows, withLabel, holders, holdersWithLabel int64
	lastRow := int64(-1)
	for s, err := range a.set.Main().Subjects(ctx) {
		if err != nil {
			return "", err
		}
		if s.Label == nil || s.Text == nil || s.RowIndex == lastRow {
			continue
		}
		lastRow = s.RowIndex
		holds := int64(min(1, len(finder.In(*s.Text))))
		rows++
		holders += holds
		if *s.Label == label {
			withLabel++
			holdersWithLabel += holds
		}
	}
	usual := float64(withLabel) / float64(max(1, rows))
	if low, _ := metrics.Wilson(holdersWithLabel, holders); low <= max(0.5, usual) {
		return "", nil
	}
	return fmt.Sprintf("Such terms may rightly matter here: of %s with %s, %d have the gold label %s, against %s of all rows.",
		counted(holders, "row"), series(quoteAll(terms), 2), holdersWithLabel, quote(label), percent(usual)), nil
}
