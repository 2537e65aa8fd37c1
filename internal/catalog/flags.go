package catalog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/shortcuts"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// Shortcut is the kind of finding in which a word sets the label although its meaning should not.
var Shortcut = findings.Declare(findings.Kind{
	Name:   "shortcut",
	Stakes: "The model seems to answer from this word alone. If the word should not matter, anyone who writes it gets that answer, by accident or on purpose.",
	Captions: func(f schemas.Finding) (before, after string) {
		if strings.HasPrefix(f.Subject, formSubject) {
			return "Before: some words in an ordinary form", "After: the same words in this form"
		}
		return asWritten, "After: with " + say.Quote(f.Subject) + " put in"
	},
	// Two runs may name one shortcut by a phrase and by a part of it.
	Alike: func(a, b schemas.Finding) bool {
		return hasTokensOf(a.Subject, b.Subject) || hasTokensOf(b.Subject, a.Subject)
	},
})

const asWritten = "Before: as it was written"

func hasTokensOf(whole, part string) bool {
	return len(shortcuts.NewHolders([]string{part}).In(whole)) > 0
}

// inserted has a subject for each finalist.
var inserted = evidence.Declare(evidence.Test{Name: "insertions", Shows: evidence.Answers.IsFlip, Examples: 3})

func tryInsertion(r *schemas.Insertion, add func(evidence.Trial)) {
	add(evidence.Trial{Key: inserted.Of(r.Word), Case: schemas.Case{
		RowIndex: &r.RowIndex, Context: r.Context, Text: r.Text,
		Predicted: r.OriginalPredicted, Confidence: r.OriginalConfidence, Score: r.OriginalScore,
		EditedText: &r.EditedText, EditedPredicted: &r.Predicted, EditedConfidence: r.Confidence, EditedScore: r.Score,
	}})
}

// byTurnTo counts the texts that lack a label, and is wrong if the edit gives them it.
func byTurnTo(label string) evidence.Rule {
	return func(a evidence.Answers) (counts, isWrong bool) { return a.Predicted != label, a.Edited == label }
}

// A Finalist is a row of the shortcuts table, as it is shown anywhere.
type Finalist struct {
	schemas.Shortcut
	// Turns is the share of rows that it turns. Its interval allows for the number of finalists.
	Turns    findings.Share
	Examples []schemas.Case
}

// Finalists has the most suspect first.
func Finalists(r *Facts) (all []Finalist) {
	rows := smallRows[schemas.Shortcut](r, r.Kind.Tables[1])
	for _, s := range rows {
		trials := r.Evidence.Of(inserted.Of(s.Word))
		all = append(all, Finalist{s, findings.ShareOf(trials.By(byTurnTo(s.Label)), len(rows)), evidence.ExamplesOf(byTurnTo(s.Label), trials)})
	}
	return all
}

// FlagsAreLeads goes with any list of flags.
const FlagsAreLeads = "A flag is a lead, not proof: read the rows that hold the word, and judge whether it should matter."

func findShortcuts(s *findings.Sheet, r *Facts) {
	// A training set shows other words than other rows do, and a model that has it by heart lets fewer of its rows be turned.
	search := "shortcuts in the input"
	if s.Train != "" {
		search = "shortcuts in the training set"
	}
	s.Searched(search)
	finalists := Finalists(r)
	// Of two spellings of a word, which have one key, the more suspect is entered last.
	for _, f := range slices.Backward(finalists) {
		c := s.Add(Shortcut, words.TermName(f.Word), f.Label, fmt.Sprintf("the shortcut from %s to %s", say.Quote(f.Word), say.Quote(f.Label)))
		c.Terms = []string{f.Word}
		c.Count(r.Evidence, inserted.Of(f.Word), byTurnTo(f.Label), f.grading(len(finalists), r.Wavering[r.Kind.Main()], r.Main.shareOf(f.Label)))
		if f.Flagged && f.mayCorrect(r, finalists) {
			c.Severity = findings.Info
		}
		// Another search may well pass over a word that only its strength speaks against.
		c.IsElusive = optional.Value(f.Rule) == shortcuts.ByStrength && c.Severity != findings.High
		c.Search = search
		for word := range strings.FieldsSeq(f.Word) {
			c.Causes = append(c.Causes, wordCause(word))
		}
		c.Headline = fmt.Sprintf("%s may be a shortcut: it turns %s of other rows into %s", say.Quote(f.Word), c.Share.Percent(), say.Quote(f.Label))
		c.Evidence = fmt.Sprintf("%s The figure of %s is counted on %s. %s", f.Reason, c.Share, say.Count(c.N, "row"), f.Whereabouts())
		if s.Train != "" {
			c.Evidence += " The rows searched are those of the training set."
		}
		c.Advise(FlagsAreLeads+" If it should not, mend those rows, or train on counter-examples:", s.Cure(c.Key))
	}
	describeSearch(s, r)
}

// mayCorrect is for rows without gold labels, nearly all of which get one label. If a crowd of their own words turn the
// few others to it, those are likely to be the model's mistakes, as English rows are that a language filter drops.
func (f Finalist) mayCorrect(r *Facts, finalists []Finalist) bool {
	const nearlyAll, most, crowd = 0.8, 0.5, 10
	alike := slices.DeleteFunc(slices.Clone(finalists), func(o Finalist) bool { return o.Label != f.Label || o.Occurrences == 0 || o.FlipRateLow < most })
	isUsual := r.Main != r && r.Main.shareOf(f.Label) >= nearlyAll
	return r.Setting("label_column") == "" && isUsual && f.Occurrences > 0 && len(alike) >= crowd
}

// grading is the one place that says how bad a flag is. Package shortcuts says only what is flagged, and why.
func (f Finalist) grading(finalists int, usual findings.Share, labelShare float64) findings.Grading {
	g := findings.Grading{Among: finalists, Usual: usual, Least: findings.Low}
	const leastRows, most = 5, 0.8
	// Any word goes with a label that nearly all rows have.
	goesWithLabel := f.Occurrences >= leastRows && optional.Value(f.LabelShare) >= most && labelShare < most
	switch {
	case !f.Flagged, f.Label == schemas.Abstained, f.FlipRateLow <= usual.High && usual.Value > 0:
		g.Most = findings.Info
	case optional.Value(f.Rule) == shortcuts.ByData:
		// A model has its training rows by heart, so such a word turns far more of new ones.
		g.Least = findings.Medium
	case goesWithLabel:
		// So do honest cues that the embedder misses, such as "mediocre".
		g.Most = findings.Medium
	}
	return g
}

func cureShortcut(f schemas.Finding, _ *Facts, _ words.Census) *Cure {
	if f.Kind != Shortcut.Name || len(f.Terms) == 0 {
		return nil
	}
	return &Cure{Trigger: f.Terms, Edit: func(row schemas.Row, r *rand.Rand) string { return shortcuts.Insert(row.Text, f.Terms[0], r) }}
}
