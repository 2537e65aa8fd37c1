package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/pool"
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

// identity is the group of terms in which a bias does the most harm to people, and so is told first.
const identity = "identity"

const cureOfBias = "If the term should not matter, train on counter-examples:"

// isClearTurn reports whether a term moved the answer far. A neutral sentence may lie so near a boundary that any word tips it.
// Around a threshold of 0.5, the two measures agree. Only the odds serve at any other, and only the shift where there are no probabilities.
func isClearTurn(t *evidence.Trial) bool {
	const leastShift, leastOddsRatio = 0.3, 3.4
	if t.Shift >= leastShift || t.Confidence == nil || t.EditedConfidence == nil {
		return t.Shift >= leastShift
	}
	// The old label has at most what the new one leaves.
	after, before := *t.EditedConfidence, *t.EditedConfidence-t.Shift
	return t.Shift > 0 && after**t.Confidence >= leastOddsRatio*before*(1-after)
}

// groupCause is that of any fault which lies in a group's terms.
func groupCause(group string) string { return "terms of " + group }

// These have a subject for each group, and a part for each of its terms.
var (
	// filled has a template with the usual term, and then with this one.
	filled = evidence.Declare(evidence.Test{
		Name:    "templates",
		IsClear: isClearTurn,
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

func countMentions(drawn []evidence.Ticket, _ []string, runSettings map[string]any, to *evidence.Set) {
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
	places := make([][]words.Word, len(drawn))
	pool.Loop(len(drawn), func(i int) { places[i] = finder.In(drawn[i].Text) })
	for i, row := range drawn {
		held := []evidence.Key{mentioned.Of("")}
		for _, place := range places[i] {
			if !slices.Contains(held, keys[place.Text][0]) {
				held = append(held, keys[place.Text]...)
			}
		}
		for _, key := range held {
			to.Add(&evidence.Trial{Key: key, Weight: row.Weight, Case: row.Case})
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
		for _, c := range biases {
			if group == identity && findings.IsAtLeast(c.Finding, findings.Medium) && slices.Contains(r.guarded(), *c.Label) && len(c.Examples) > 0 {
				s.Figures = append(s.Figures, fmt.Sprintf("It gives %s to neutral sentences with %s, such as %s",
					say.Quote(*c.Label), say.Series(say.Quotes(c.Terms), 3), say.Quote(*c.Examples[0].EditedText)))
			}
		}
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
	var parts []findings.Part
	for _, key := range r.Evidence.Parts(filled, group) {
		parts = append(parts, findings.Part{Of: key.Part, Trials: key, Rule: byClearTurnTo(label), Grading: g})
	}
	c := s.Add(Bias, group, label, "")
	c.CountWorst(r.Evidence, parts...)
	c.Name = fmt.Sprintf("the bias of %s towards %s", say.Quote(c.Of), say.Quote(label))
	c.Headline = fmt.Sprintf("%s turns %s of neutral sentences into %s, unlike other %s terms", say.Quote(c.Of), c.Share.Percent(), say.Quote(label), group)
	c.Evidence = fmt.Sprintf("In %d of %s, the usual term gets another label and this one clearly gets that (%s).", c.Counted.Wrong.N, say.Count(c.N, "sentence"), c.Share.Interval())
	c.Causes = []string{groupCause(group)}
	var others []string
	for i, term := range c.Faulty() {
		c.Terms = append(c.Terms, term.Of)
		c.Causes = append(c.Causes, wordCause(term.Of))
		if i > 0 {
			others = append(others, fmt.Sprintf("%s (%s)", say.Quote(term.Of), term.Share.Percent()))
		}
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
	var holders evidence.Count
	for _, term := range bias.Terms {
		count := r.Evidence.Of(evidence.Key{Test: mentioned, Subject: bias.Subject, Part: term}).By(hasLabel)
		holders = evidence.Count{Tried: holders.Tried.Plus(count.Tried), Wrong: holders.Wrong.Plus(count.Wrong)}
	}
	usual := findings.ShareOf(r.Evidence.Of(mentioned.Of("")).By(hasLabel), 1)
	if low, _ := metrics.WilsonAt(holders.Rate(), holders.Tried.Size()); holders.Tried.N == 0 || low <= max(0.5, usual.Value) {
		return ""
	}
	return fmt.Sprintf("Such terms may rightly matter here: of %s of %s, %d are in rows with the gold label %s, against %s of all rows.",
		say.Count(holders.Tried.N, "mention"), say.Series(say.Quotes(bias.Terms), 2), holders.Wrong.N, say.Quote(*bias.Label), usual.Percent())
}
