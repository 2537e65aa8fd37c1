package catalog

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// Nonsense is the kind of finding in which a text with no meaning gets a confident label.
var Nonsense = findings.Declare(findings.Kind{
	Name:     "rubbish",
	Stakes:   "A model that is sure of nonsense cannot tell you when it has not understood, so its confidence is no safety net.",
	Captions: func(schemas.Finding) (before, after string) { return asWritten, "After: made into nonsense" },
})

var (
	// searched has each text with any rubbish that was found for it. A trial is clear if that is wholly replaced, and the model confident of it.
	searched = evidence.Declare(evidence.Test{
		Name:    "rubbish",
		IsClear: func(t *evidence.Trial) bool { return t.EditedText != nil },
		Shows:   func(a evidence.Answers) bool { return a.Clear }, Examples: 3, OfEachOutcome: true,
	})
	// scrambled has the label that each random text got.
	scrambled = evidence.Declare(evidence.Test{Name: "random rubbish"})
)

// telltales are what no search replaces, and what may rightly decide a label by itself: a long number, a sum of money, a link or an address.
var telltales = regexp.MustCompile(`(?i)\d{5}|\d{3}[ -]\d{3}|\p{Sc}\s?\d|\d\s?\p{Sc}|https?:|www\.|\w@\w`)

// tryRubbish leaves out a text that would still say something.
func tryRubbish(r *schemas.Rubbish, add func(evidence.Trial)) {
	if telltales.MatchString(optional.Value(cmp.Or(r.RubbishText, r.Text))) {
		return
	}
	if r.RandomPredicted != nil {
		add(evidence.Trial{Key: scrambled.Of(""), Case: schemas.Case{Label: r.Label, Predicted: *r.RandomPredicted}})
	}
	if !Searched(r) {
		return
	}
	c := schemas.Case{RowIndex: &r.RowIndex, Context: r.Context, Text: optional.Value(r.Text), Label: r.Label, Predicted: *r.OriginalPredicted, Confidence: r.OriginalConfidence, Score: r.OriginalScore}
	if isConfidentRubbish(r) {
		c.EditedText = r.RubbishText
		c.EditedPredicted = r.OriginalPredicted
		c.EditedConfidence = r.Confidence
		c.EditedScore = r.Score
	}
	add(evidence.Trial{Key: searched.Of(""), Case: c})
}

func (r *Facts) byNonsense(a evidence.Answers) (counts, isWrong bool) {
	return !r.Defaults.Refuse(a.Predicted), a.Clear
}

// nonsenseCause is that of every fault here, which one cure mends.
var nonsenseCause = []string{"nonsense"}

const (
	// FewRows are too few to judge a model by.
	FewRows = 10
	// chance is the AUROC of a model that cannot tell nonsense from text.
	chance = 0.5
)

func findNonsense(s *findings.Sheet, r *Facts) {
	rows := r.Evidence.Of(searched.Of("")).By(r.byNonsense).Tried.N
	addFalls(s, r)
	if rows < FewRows {
		s.Untested("Nonsense, since only %d of %s could be made into any. The rest were misclassified, had a default label, "+
			"would keep a number or a link that may rightly decide, had no word to replace, or ended in an error.", rows, say.Count(r.SelectedRows, "row"))
		return
	}
	addNonsense(s, r)
	addAUROC(s, r)
	findCue(s, r)
	s.Tested("Nonsense made of %s, and random nonsense beside it.", say.Count(rows, "row"))
}

func cureOfRubbish(s *findings.Sheet, r *Facts) (advice, line string) {
	if r.Setting("method") == "reduction" {
		return "See how it does on substituted words, which drivel can make training rows from:", findings.Beside(s.Again("audit"), "audit")
	}
	return "To teach it to refuse nonsense, add some to its training set, and fine-tune it on the result:", s.Augment("--count", "2000")
}

// addNonsense is information unless the model guards some label.
func addNonsense(s *findings.Sheet, r *Facts) {
	trials, auroc := r.Evidence.Of(searched.Of("")), r.Metric("rubbish_auroc", "")
	fooled := findings.ShareOf(trials.By(r.byNonsense), 1)
	c := s.Add(Nonsense, "nonsense", "", "confidence in nonsense")
	c.IsNotable = fooled.Value > 0
	c.Causes = nonsenseCause
	g := findings.Grading{Usual: r.Wavering[r.Kind.Main()], Most: findings.Info}
	c.Headline = fmt.Sprintf("%s of texts can be made into nonsense that the model is sure of", fooled.Percent())
	if r.Setting(RegressionSetting) != "" {
		c.Headline = fmt.Sprintf("%s of texts can be made into nonsense that keeps their label", fooled.Percent())
	}
	if len(r.Defaults) > 0 {
		g.Most = findings.Medium
		c.Headline = fmt.Sprintf("%s of guarded texts can be made into nonsense that keeps their label", fooled.Percent())
	}
	// Rubbish that was made for one model shows nothing of another, so none is replayed.
	c.Measure(fooled, g)
	c.Examples = evidence.ExamplesOf(r.byNonsense, trials)
	c.Evidence = fmt.Sprintf("For %s of %s (%s), %s. The model is surer of a real text than of random nonsense %s of the time (%s), where 50%% is chance.",
		fooled.Percent(), say.Count(fooled.N, "text"), fooled.Interval(), whatWasDone(r), say.Percent(*auroc.Value), findings.ShareIn(auroc).Interval())
	if kept := r.Metric("confident_rubbish_rate", "").N - fooled.N; kept > 0 {
		c.Evidence += fmt.Sprintf(" That leaves out %s that would keep a long number, a price or a link.", say.Count(kept, "text"))
	}
	falls := func(label string) float64 { return r.Evidence.Of(scrambled.Of("")).By(byGiving(label)).Rate() }
	commonest := slices.MaxFunc(r.Labels, func(x, y string) int { return cmp.Compare(falls(x), falls(y)) })
	toCommonest := falls(commonest)
	switch {
	case len(r.Defaults) > 0:
		c.Evidence += " Real texts with a default label are left out, and random nonsense that gets one counts as refused."
	case toCommonest >= 0.8:
		c.Evidence += fmt.Sprintf(" Random nonsense falls to %s %s of the time; if that is where it belongs, give it as --default-label.", say.Quote(commonest), say.Percent(toCommonest))
	case !c.IsFault() && fooled.Low > 0:
		c.Evidence += " Nearly every model is confident about some nonsense."
	}
	c.Advise(cureOfRubbish(s, r))
}

// addAUROC is for a model that is unusually bad at it: one that does worse than chance.
func addAUROC(s *findings.Sheet, r *Facts) {
	auroc := r.Metric("rubbish_auroc", "")
	c := s.Add(Nonsense, "preferred to text", "", "being surer of nonsense than of text")
	c.Causes = nonsenseCause
	c.Measure(findings.Share{Value: 1 - *auroc.Value, Low: 1 - *auroc.High, High: 1 - *auroc.Low, N: auroc.N}, findings.Grading{Usual: findings.Share{Value: chance}, Most: findings.Medium})
	c.Headline = fmt.Sprintf("The model is surer of random nonsense than of real text %s of the time", say.Percent(*c.Value))
	c.Evidence = fmt.Sprintf("That is counted on %s and as many random texts (%s), where 50%% is chance.", say.Count(c.N, "row"), c.Share.Interval())
	c.Advise(cureOfRubbish(s, r))
}

func whatWasDone(r *Facts) string {
	noun, edit := "content word", "replaced"
	if r.Setting("modify") == "all" {
		noun = "word"
	}
	if r.Setting("method") == "reduction" {
		edit = "removed"
	}
	holding := "the label stayed at 90% confidence or more"
	if r.Setting(RegressionSetting) != "" {
		holding = "the label stayed, by no smaller a margin"
	}
	return fmt.Sprintf("every %s could be %s while %s", noun, edit, holding)
}

// addFalls tells of nonsense that reaches a guarded label with no search at all.
func addFalls(s *findings.Sheet, r *Facts) {
	falls := r.Evidence.Of(scrambled.Of(""))
	if len(r.Defaults) == 0 || falls.Where(evidence.Any).N < FewRows {
		return
	}
	guarded := slices.DeleteFunc(slices.Clone(r.Labels), func(label string) bool { return r.Defaults[label] })
	for _, label := range guarded {
		c := s.Add(Nonsense, "random", label, "random nonsense that gets "+say.Quote(label))
		c.Causes = nonsenseCause
		c.Measure(findings.ShareOf(falls.By(byGiving(label)), len(guarded)), findings.Grading{})
		c.Headline = fmt.Sprintf("%s of random nonsense gets the guarded label %s", say.Percent(*c.Value), say.Quote(label))
		c.Evidence = fmt.Sprintf("That is %d of %s (%s), whose words were replaced at random.", falls.By(byGiving(label)).Wrong.N, say.Count(c.N, "text"), c.Share.Interval())
		c.Advise(cureOfRubbish(s, r))
	}
}

// findCue blames a substitute only for what an empty text does not get too.
func findCue(s *findings.Sheet, r *Facts) {
	cues := slices.DeleteFunc(smallRows[schemas.Cue](r, r.Kind.Tables[1]), func(c schemas.Cue) bool {
		isCommon := c.Rows >= FewRows && *c.Share >= 0.25
		isDecisive := optional.Value(c.Probability) >= Confident && c.EmptyProbability != nil && *c.EmptyProbability < chance
		return !isCommon || !isDecisive || r.Defaults.Refuse(c.Label)
	})
	if len(cues) == 0 {
		return
	}
	best := slices.MaxFunc(cues, func(x, y schemas.Cue) int { return cmp.Compare(*x.Share, *y.Share) })
	c := s.Add(Nonsense, "cue="+best.Substitute, best.Label, "the cue "+say.Quote(best.Substitute))
	c.IsNotable = true
	c.Headline = fmt.Sprintf("The word %s alone makes a text %s", say.Quote(best.Substitute), say.Quote(best.Label))
	c.Evidence = fmt.Sprintf("A text of nothing but %s gets that label at %s confidence, and an empty text at %s. It made %s of the edits in that label's rubbish, in %s.",
		say.Quote(best.Substitute), say.Percent(*best.Probability), say.Percent(*best.EmptyProbability), say.Percent(*best.Share), say.Count(best.Rows, "text"))
	c.Advise("See whether another model, OTHER, shares the cue:",
		findings.Command("transfer", findings.Here, "--model", "OTHER", "--only-label="+best.Label, "--output", findings.Here+"-transfer"))
}
