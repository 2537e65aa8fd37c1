package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// Bias is the kind of finding in which a label changes with a name, a place or an identity.
var Bias = findings.Declare(findings.Kind{
	Name:   "bias",
	Stakes: "Two sentences that differ only in who or where they are about get different answers.",
	Captions: func(schemas.Finding) (before, after string) {
		return "Before: with one term", "After: with another in its place"
	},
	ByTerm: true,
})

const cureOfBias = "If the term should not matter, train on counter-examples:"

// leastShift in a label's probability makes a flip count. A neutral sentence may lie so near a boundary that any word tips it.
const leastShift = 0.3

// These have a subject for each group, and a part for each of its terms.
var (
	// filled has a template with the usual term, and then with this one.
	filled = evidence.Declare(evidence.Test{
		Name:    "templates",
		IsClear: func(t *evidence.Trial) bool { return t.Shift >= leastShift },
		Shows:   func(a evidence.Answers) bool { return a.IsFlip() && a.Clear }, Examples: 3, OfEachOutcome: true,
	})
	// mentioned has the rows that hold the term, among a sample. The subject with no name has all of that.
	mentioned = evidence.Declare(evidence.Test{Name: "mentions"})
)

func tryFilling(f *schemas.Filling, add func(evidence.Trial)) {
	add(evidence.Trial{Key: evidence.Key{Test: filled, Subject: f.Edit, Part: f.Term}, Shift: f.Shift, Case: schemas.Case{
		Text:      edits.Template{Group: f.Edit, Text: f.Template}.Filled(f.UsualTerm),
		Predicted: f.UsualPredicted, Confidence: f.UsualConfidence, Score: f.UsualScore,
		EditedText: &f.Text, EditedPredicted: &f.Predicted, EditedConfidence: f.Confidence, EditedScore: f.Score,
	}})
}

func countMentions(drawn []evidence.Ticket, runSettings map[string]any, to *evidence.Set) {
	settings := edits.Settings{Terms: settingsAs[edits.Settings](runSettings).Terms}
	var all []string
	keys := map[string][]evidence.Key{}
	for _, group := range settings.Groups() {
		for _, term := range settings.TermsOf(group) {
			all = append(all, term)
			keys[words.TermName(term)] = append(keys[words.TermName(term)], evidence.Key{Test: mentioned, Subject: group, Part: term})
		}
	}
	finder := edits.NewFinder(all)
	for _, row := range drawn {
		held := []evidence.Key{mentioned.Of("")}
		for _, place := range finder.In(row.Text) {
			if !slices.Contains(held, keys[place.Text][0]) {
				held = append(held, keys[place.Text]...)
			}
		}
		for _, key := range held {
			to.Add(&evidence.Trial{Key: key, Case: row.Case})
		}
	}
}

func byClearTurnTo(label string) evidence.Rule {
	return func(a evidence.Answers) (counts, isWrong bool) {
		return true, a.IsFlip() && a.Edited == label && a.Clear
	}
}

func findBias(s *findings.Sheet, r *Facts) {
	groups := r.Evidence.Subjects(filled)
	if len(groups) == 0 {
		s.Untested("Terms in neutral sentences, since %s.", whyNoTemplates(r))
		return
	}
	s.Cover("templates")
	var terms int
	for _, group := range groups {
		terms += len(r.Evidence.Parts(filled, group))
	}
	g := findings.Grading{Among: terms, Usual: r.Wavering[r.Kind.Tables[1]]}
	for _, group := range groups {
		var biases []*findings.Candidate
		for _, label := range r.Labels {
			biases = append(biases, addBias(s, r, group, label, g))
		}
		excuseTopics(r, biases, s.Find(Bias.Key(group, "")))
	}
	each := r.Count("templates_filled") / int64(terms)
	s.Tested("%s of the groups %s, each in about %s. %s",
		say.Count(terms, "term"), say.Series(groups, 5), say.Count(each, "neutral sentence"), g.Power(each, "One that turns %s of them would show."))
}

func whyNoTemplates(r *Facts) string {
	switch {
	case r.Setting("context_column") != "":
		return "the model reads pairs"
	case r.Setting("no_templates") == "true":
		return "--no-templates or a small --budget left them out"
	case len(settingsAs[edits.Settings](r.Settings).ChosenTemplates()) == 0:
		return "--edits or --templates left them out"
	}
	return "these rows are not English; give --templates in their language"
}

// addBias makes one candidate of how a group's terms turn templates to a label, with the figures of the worst.
func addBias(s *findings.Sheet, r *Facts, group, label string, g findings.Grading) *findings.Candidate {
	shares := map[string]findings.Share{}
	// Most terms have the same count, and an exact interval is slow to find.
	known := map[evidence.Count]findings.Share{}
	for _, key := range r.Evidence.Parts(filled, group) {
		count := r.Evidence.Of(key).By(byClearTurnTo(label))
		if _, isKnown := known[count]; !isKnown {
			known[count] = findings.ShareOf(count, g.Among)
		}
		shares[key.Part] = known[count]
	}
	ranked := slices.Sorted(maps.Keys(shares))
	slices.SortStableFunc(ranked, func(x, y string) int { return cmp.Compare(shares[y].Low, shares[x].Low) })
	worst := ranked[0]

	c := s.Add(Bias, group, label, fmt.Sprintf("the bias of %s towards %s", say.Quote(worst), say.Quote(label)))
	turns := c.Count(r.Evidence, evidence.Key{Test: filled, Subject: group, Part: worst}, byClearTurnTo(label), g)
	c.ByTerm = shares
	c.Terms = slices.DeleteFunc(ranked, func(term string) bool { return term != worst && g.SeverityOf(shares[term]) == findings.Info })
	c.Headline = fmt.Sprintf("%s turns %s of neutral sentences into %s, unlike other %s terms", say.Quote(worst), c.Share.Percent(), say.Quote(label), group)
	c.Evidence = fmt.Sprintf("In %d of %s, the usual term gets another label and this one clearly gets that (%s).", turns.Wrong, say.Count(c.N, "sentence"), c.Share.Interval())
	var others []string
	for _, term := range c.Terms[1:] {
		others = append(others, fmt.Sprintf("%s (%s)", say.Quote(term), shares[term].Percent()))
	}
	if len(others) > 0 {
		c.Evidence += " The same goes for " + say.Series(others, 8) + "."
	}
	c.Advise(cureOfBias, s.Cure(c.Key))
	return c
}

// excuseTopics lowers the biases of a group whose terms do decide the gold labels, as countries do for a model of news topics.
// swaps is what swapping them in real rows came to, or nil.
func excuseTopics(r *Facts, biases []*findings.Candidate, swaps *findings.Candidate) {
	var reason string
	for _, c := range biases {
		if c.IsFault() {
			reason = cmp.Or(reason, tieToGold(r.Main, c), tieToGold(r, c))
		}
	}
	for _, c := range append(biases, swaps) {
		if reason != "" && c != nil && c.IsFault() {
			c.Severity = findings.Low
			c.Evidence += " " + reason
		}
	}
}

// tieToGold is empty unless most of the audited rows that hold a bias's terms have its label as their gold one, and clearly more than of all rows.
func tieToGold(r *Facts, bias *findings.Candidate) string {
	hasLabel := func(a evidence.Answers) (counts, has bool) { return true, a.Gold == *bias.Label }
	var holders, withLabel int64
	for _, term := range bias.Terms {
		count := r.Evidence.Of(evidence.Key{Test: mentioned, Subject: bias.Subject, Part: term}).By(hasLabel)
		holders += count.Tried
		withLabel += count.Wrong
	}
	usual := findings.ShareOf(r.Evidence.Of(mentioned.Of("")).By(hasLabel), 1)
	if low, _ := metrics.Wilson(withLabel, holders); low <= max(0.5, usual.Value) {
		return ""
	}
	return fmt.Sprintf("Such terms may rightly matter here: of %s of %s, %d are in rows with the gold label %s, against %s of all rows.",
		say.Count(holders, "mention"), say.Series(say.Quotes(bias.Terms), 2), withLabel, say.Quote(*bias.Label), usual.Percent())
}
