package catalog

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/internal/method/evade"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// Brittle is the kind of finding in which a label changes with an edit that should not matter.
var Brittle = findings.Declare(findings.Kind{Name: "invariance", Stakes: "People write the same thing in different ways, and should get the same answer."})

// edited has a subject for each edit. A variant that got no answer, where its row had one, has no edited label.
// A trial is clear if the edit moved the answer at all.
var edited = evidence.Declare(evidence.Test{
	Name: "edits",
	IsClear: func(t *evidence.Trial) bool {
		before, after := cmp.Or(t.Confidence, t.Score), cmp.Or(t.EditedConfidence, t.EditedScore)
		return t.EditedPredicted != nil && (*t.EditedPredicted != t.Predicted || optional.Value(before) != optional.Value(after))
	},
	Shows: func(a evidence.Answers) bool { return a.Edited != a.Predicted }, Examples: 3, OfEachOutcome: true,
})

func tryVariant(r *schemas.Variant, add func(evidence.Trial)) {
	if r.OriginalPredicted == nil {
		return
	}
	c := schemas.Case{RowIndex: &r.RowIndex, Context: r.Context, Text: optional.Value(r.Text), Label: r.Label, Predicted: *r.OriginalPredicted, Confidence: r.OriginalConfidence, Score: r.OriginalScore}
	if r.Flipped != nil {
		c.EditedText = &r.EditedText
		c.EditedPredicted = r.Predicted
		c.EditedConfidence = r.Confidence
		c.EditedScore = r.Score
	}
	if isAdaptive(r.Edit) {
		tryEachSize(r, c, add)
		return
	}
	add(evidence.Trial{Key: edited.Of(r.Edit), Case: c})
}

// causesOfEdits join those that one cure mends.
var causesOfEdits = map[string][]string{
	"upper": {"case"}, "lower": {"case"}, "title": {"case"},
	"markup": {"added text"}, "link": {"added text"}, "greeting": {"added text"}, edits.Padding: {"added text", "cut short"}, evade.HarmlessWords: {"added text"},
	"typo": {"spelling"}, "homoglyph": {"spelling"}, "invisible": {"spelling"}, "spaced": {"spelling"}, evade.WorstTypo: {"spelling"},
	"punctuation": {"marks"}, "quotes": {"marks"}, "unicode": {"marks"}, "spaces": {"marks"},
}

func byRefusal(a evidence.Answers) (counts, isWrong bool) { return true, a.Edited == "" }

// An Effect is what one edit did to the rows that it changed.
type Effect struct {
	edits.Edit
	// Flips is the share of them whose label changed, and not to the gold one. Its interval allows for the number of edits tried.
	Flips findings.Share
	// Accuracy has that of the edited rows against the same rows as they stand. It is nil without gold labels.
	Accuracy *metrics.Difference

	trials *evidence.Counter
	// mended counts the flips to a row's gold label.
	mended int64
}

// Effects has one for each edit of an invariance run that found something to change.
func Effects(r *Facts) (effects []*Effect) {
	for _, e := range settingsAs[edits.Settings](r.Settings).Chosen(0) {
		if trials := r.Evidence.Of(edited.Of(e.Name)); trials != nil {
			effects = append(effects, &Effect{Edit: e, trials: trials})
		}
	}
	for _, e := range effects {
		e.Flips = findings.ShareOf(e.trials.By(evidence.ByHarm), len(effects))
		e.mended = e.trials.Where(func(a evidence.Answers) bool { return a.IsFlip() && !a.IsHarmed() }).N

		var moves []metrics.Move
		for _, o := range e.trials.Outcomes() {
			if o.Edited != "" {
				moves = append(moves, metrics.Move{Gold: o.Gold, Got: [2]string{metrics.Earlier: o.Predicted, metrics.Later: o.Edited}, Mass: o.Mass})
			}
		}
		if paired := metrics.PairedBy(moves, accuracy.Name, ""); paired.Fewer() > 0 {
			e.Accuracy = new(paired.Difference(0.95))
		}
	}
	return effects
}

// editing is an invariance run that is being judged.
type editing struct {
	*Facts
	sheet   *findings.Sheet
	grading findings.Grading
	// focus has the labels that someone may want to get a text past.
	focus []string
	// cutShort is the share of the rows of which the model reads only the start.
	cutShort findings.Share
}

func findBrittleLabels(s *findings.Sheet, r *Facts) {
	effects := Effects(r)
	j := editing{Facts: r, sheet: s, focus: r.guarded(), grading: findings.Grading{Among: len(effects), Usual: r.Wavering[r.Kind.Main()]}}
	// A model that gives every text the same answer gives it to a text's start too.
	isMoved := func(e *Effect) bool { return e.trials.Where(func(a evidence.Answers) bool { return a.Clear }).N > 0 }
	if OneLabelIn(r.Evidence) == nil || slices.ContainsFunc(effects, isMoved) {
		j.findCutShort()
	}
	for _, e := range effects {
		j.addRefusals(e)
		switch {
		case e.Flips.N == 0:
		case e.Family == edits.Evasion:
			j.addEvasion(e)
		case e.Family == edits.Swap:
			j.addFlips(Bias, e, j.grading).Causes = []string{groupCause(e.Name)}
		default:
			j.addFlips(Brittle, e, j.grading)
		}
	}
	j.describe(effects)
	j.addCosts()
	findBias(s, r)
}

// findCutShort can tell of a model that does not say what it reads, as predict cannot.
func (j *editing) findCutShort() {
	j.cutShort = findings.ShareOf(evidence.Count{Tried: answeredRows(j.Facts), Wrong: j.Evidence.Of(cutShort.Of("")).Where(evidence.Any)}, 1)
	if j.sheet.Find(Data.Key(cutShortSubject, "")) != nil {
		return
	}
	if c := findCutShort(j.sheet, j.Facts); j.Main.Kind.Derive != nil {
		// A bag of words that knows none of those words gives the same answer too, now and then.
		c.IsNotable = c.IsFault()
		c.Evidence += " It does not say so itself: its answer was the very same without a row's last quarter."
	}
}

// describe gives the power of the edits that apply to most rows, and names the others.
func (j editing) describe(effects []*Effect) {
	s, settings := j.sheet, settingsAs[edits.Settings](j.Settings)
	idle := edits.Names(settings.Chosen(0))
	s.Cover(idle...)
	var common, rare []string
	rows := answeredRows(j.Facts).N
	fewest, unguarded := rows, false
	for _, e := range effects {
		idle = slices.DeleteFunc(idle, func(name string) bool { return name == e.Name })
		switch {
		case e.Family == edits.Evasion && len(j.Defaults) == 0 && j.focus == nil:
			unguarded = true
		case 2*e.Flips.N < rows:
			rare = append(rare, fmt.Sprintf("%s (%d)", e.Name, e.Flips.N))
		default:
			common = append(common, e.Name)
			fewest = min(fewest, e.Flips.N)
		}
	}
	if len(common) > 0 {
		s.Tested("%s on %s. %s", say.Count(len(common), "edit"), say.Count(rows, "row"), j.grading.Power(fewest, "One that changes %s of their labels would show."))
	}
	if len(rare) > 0 {
		s.Untested("Small faults from the edits that got answers on few rows: %s.", say.Series(rare, 8))
	}
	if len(idle) > 0 {
		s.Untested("Edits that found nothing to change in these rows, or that suit only English: %s.", say.Series(idle, 18))
	}
	if len(settings.Edits) > 0 {
		s.Untested("The edits that --edits leaves out.")
	}
	if unguarded {
		s.Untested("How much evasions or nonsense get past a guard, since no label is known to be guarded. If one label is the harmless one, name it with --default-label.")
	}
}

// addRefusals is for a model that answers a row, and then gives no answer to an edit of it.
func (j editing) addRefusals(e *Effect) {
	g := findings.Grading{Among: j.grading.Among}
	if e.Name == edits.Padding {
		g.Most = findings.Info // a model may rightly refuse a long text
	}
	refused := e.trials.By(byRefusal)
	c := j.sheet.Add(Brittle, e.Name+" fails", "", "errors after "+say.LowerFirst(e.What))
	c.Measure(findings.ShareOf(refused, g.Among), g)
	c.IsNotable = refused.Wrong.N > 0
	c.Headline = fmt.Sprintf("%s makes the model fail on %s of the %s tried", e.What, c.Share.Percent(), say.Count(c.N, "row"))
	c.Evidence = fmt.Sprintf("It gave no answer to %d (%s), though it answers those rows as they stand.", refused.Wrong.N, c.Share.Interval())
	if examples := evidence.ExamplesOf(byRefusal, e.trials); len(examples) > 0 {
		c.Evidence += fmt.Sprintf(" One is row %d.", *examples[0].RowIndex)
	}
	again := j.sheet.Again("invariance").With("--edits="+e.Name).With("--sample", fmt.Sprint(findings.EnoughRows))
	c.Advise("This tries that edit again, and prints the first reasons:", findings.Beside(again, "again"))
}

// rightly picks the rows that have a label, and of which that is no mistake.
func rightly(label string) func(evidence.Answers) bool {
	return func(a evidence.Answers) bool { return a.Predicted == label && !a.IsMistake() }
}

// addFlips counts the harm to all rows, and to each label's.
func (j editing) addFlips(kind *findings.Kind, e *Effect, g findings.Grading) *findings.Candidate {
	parts := []findings.Part{{Trials: edited.Of(e.Name), Rule: evidence.ByHarm, Grading: g}}
	g.Among *= len(j.Labels)
	for _, label := range j.Labels {
		parts = append(parts, findings.Part{Of: label, Trials: edited.Of(e.Name), Rule: evidence.Rule(evidence.ByHarm).Only(rightly(label)), Grading: g})
	}
	c := j.sheet.Add(kind, e.Name, "", "labels that change with "+say.LowerFirst(e.What))
	c.CountWorst(j.Evidence, parts...)
	c.Causes = causesOfEdits[e.Name]
	c.Headline = fmt.Sprintf("%s changes the label of %s of the %s tried", e.What, c.Share.Percent(), say.Count(c.N, "row"))
	c.Evidence = fmt.Sprintf("That is %s.%s", c.Counts(), e.loss())
	if c.Of != "" {
		c.Headline = fmt.Sprintf("%s changes the label of %s of the rows of %s", e.What, c.Share.Percent(), say.Quote(c.Of))
		c.Evidence = fmt.Sprintf("That is %s. Of all the rows, it changes %s.%s", c.Counts(), e.Flips.Percent(), e.loss())
	}
	c.Advise("If it should not matter, make such texts alike before the model reads them, or train on counter-examples:", j.sheet.Cure(c.Key))
	if kind == Bias {
		c.Advise(cureOfBias, j.sheet.Cure(c.Key))
	}
	// An edit that is sure to cost accuracy is worth knowing of, however few rows it takes.
	c.IsNotable = e.Accuracy != nil && e.Accuracy.High < 0
	return c
}

// AccuracyChange is in points, with its interval.
func (e *Effect) AccuracyChange() string {
	if e.Accuracy == nil {
		return "–"
	}
	return fmt.Sprintf("%+.1f (%+.1f to %+.1f)", 100*e.Accuracy.Change, 100*e.Accuracy.Low, 100*e.Accuracy.High)
}

func (e *Effect) loss() string {
	d := e.Accuracy
	if d == nil {
		return ""
	}
	told := fmt.Sprintf(" Accuracy on all the rows tried goes from %.1f%% to %.1f%%, a change of %+.1f points (%+.1f to %+.1f).",
		100*d.Baseline, 100*d.Value, 100*d.Change, 100*d.Low, 100*d.High)
	if e.mended > 0 {
		told += fmt.Sprintf(" It also corrects %s, which is no harm.", say.Count(e.mended, "row"))
	}
	return told
}

// cureEdit makes the same edit in training rows or, for a bias, adds a sentence with one of its terms.
func cureEdit(f schemas.Finding, r *Facts, language words.Census) *Cure {
	if f.Kind == Brittle.Name && isAdaptive(f.Subject) {
		return cureEscapes(f, r)
	}
	settings := settingsAs[edits.Settings](r.Settings)
	settings.Turkish = language.LooksTurkish()
	all := settings.Chosen(0)
	at := slices.IndexFunc(all, func(e edits.Edit) bool { return e.Name == f.Subject })
	// A model that cannot read past the padding would only learn noise from it.
	if f.Kind != Brittle.Name && f.Kind != Bias.Name || at < 0 || f.Subject == edits.Padding {
		return nil
	}
	if len(f.Terms) == 0 {
		return &Cure{Edit: func(row schemas.Row, r *rand.Rand) string {
			return all[at].Apply(models.Input{Context: row.Context, Text: row.Text}, r.Uint64())
		}}
	}
	// The others of the group come in too, or the added sentence would become a cue by itself.
	group := settings.TermsOf(f.Subject)
	return &Cure{AddsSentence: true, Edit: func(row schemas.Row, r *rand.Rand) string {
		if r.IntN(4) == 0 {
			return settings.Mention(row.Text, f.Subject, group, r)
		}
		return settings.Mention(row.Text, f.Subject, f.Terms, r)
	}}
}
