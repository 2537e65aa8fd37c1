// Package findings says what is wrong with a model, from the tables of its runs, and ranks that by harm.
//
// Each file finds one kind of fault. It counts trials under a rule, and makes a candidate of everything that
// it has tested. A candidate becomes a finding if it does harm, or if it is worth telling all the same.
package findings

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/commandline"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// The kinds of finding.
const (
	// Run says that the audit itself is suspect.
	Run        = "run"
	Accuracy   = "accuracy"
	Shortcut   = "shortcut"
	Invariance = "invariance"
	Bias       = "bias"
	Rubbish    = "rubbish"
	Data       = "data"
)

var kinds = []string{Run, Accuracy, Shortcut, Invariance, Bias, Rubbish, Data}

var keyEscapes = strings.NewReplacer("%", "%25", ":", "%3A", "\n", "%0A", "\r", "%0D", "\t", "%09")

func keyOf(kind, subject, label string) string {
	key := kind + ":" + keyEscapes.Replace(subject)
	if label != "" {
		key += ":" + keyEscapes.Replace(label)
	}
	return key
}

// IsKey reports whether a text has the form of a finding's key.
func IsKey(text string) bool {
	kind, subject, _ := strings.Cut(text, ":")
	return slices.Contains(kinds, kind) && subject != ""
}

// A Report is a set's findings, the worst first, and what they come to.
type Report struct {
	Findings []schemas.Finding
	Verdict  review.Verdict
}

// Of reads an audit's stored findings. It works them out for a set that has none, or that has been given other default labels.
func Of(ctx context.Context, set review.Set) (Report, error) {
	audit, given := set[0].Audit, set.DefaultLabels()
	if audit.HasFindings() && (len(given) == 0 || slices.Equal(given, audit.DefaultLabels)) {
		stored, err := audit.ReadFindings(ctx)
		return Report{stored, audit.Verdict}.at(set.Location()), err
	}
	a, err := analyse(ctx, set)
	if err != nil {
		return Report{}, err
	}
	return a.report(a.findings()).at(set.Location()), nil
}

// Extras are what only an audit that is being finished has at hand. Any may be zero.
type Extras struct {
	Training iter.Seq2[schemas.Row, error]
	// Baseline has its evidence replayed on Model, which is the set's.
	Baseline review.Set
	Model    models.Classifier
}

// Make works out a set's findings as they are stored, with the word AUDIT for its folder.
func Make(ctx context.Context, set review.Set, extras Extras) (Report, error) {
	if extras.Baseline == nil {
		a, err := analyse(ctx, set)
		if err == nil {
			err = a.findOverlap(ctx, extras.Training)
		}
		if err != nil {
			return Report{}, err
		}
		return a.report(a.findings()), nil
	}
	c, err := compare(ctx, set, extras.Baseline, nil)
	if err == nil {
		err = c.now.findOverlap(ctx, extras.Training)
	}
	if err != nil {
		return Report{}, err
	}
	found, err := c.replay(ctx, extras.Model)
	return c.now.report(found), err
}

// An analysis is all that has been tested of one set.
type analysis struct {
	set        review.Set
	recorded   commandline.Line
	candidates []*candidate
	verdict    review.Verdict
	// filled has each group and term that went into templates.
	filled map[[2]string]bool
}

// A candidate is something that was tested.
type candidate struct {
	schemas.Finding
	// job is the one that tested it, and name is what a sentence calls it.
	job  *catalog.Kind
	name string
	// isNotable makes it a finding even if it does no harm.
	isNotable bool
	// counter has the trials that Value is from, if it is from any.
	counter *counter
	grading grading
	// parts are what a baseline is held against, by name. Most candidates have one, with no name.
	parts map[string]share
	// shortcut is the row that it was made of, if any.
	shortcut *schemas.Shortcut
}

func analyse(ctx context.Context, set review.Set) (*analysis, error) {
	a := &analysis{set: set}
	a.recorded, _ = Recorded(ctx, set)
	for _, find := range []func(context.Context) error{a.findInPredictions, a.findShortcuts, a.findEdits, a.findBias, a.findRubbish, a.findWords, a.recallOverlap} {
		if err := find(ctx); err != nil {
			return nil, err
		}
	}
	a.suspectRuns()
	a.listSkipped()
	return a, nil
}

// add enters a candidate that has no figures yet.
func (a *analysis) add(job *catalog.Kind, kind, subject, label string) *candidate {
	c := &candidate{job: job, name: subject}
	c.Key = keyOf(kind, subject, label)
	c.Kind = kind
	c.Subject = subject
	c.Label = optional.OrNull(label)
	c.Severity = Info
	a.candidates = append(a.candidates, c)
	return c
}

// count gives a candidate the figures, severity and examples of some trials.
func (c *candidate) count(trials *counter, g grading) {
	c.counter = trials
	c.Examples = trials.examples()
	c.measure(shareOf(trials.wrong, trials.tried, g.among), g)
}

func (c *candidate) measure(s share, g grading) {
	c.grading = g
	c.parts = map[string]share{"": s}
	c.Value = &s.value
	c.Low = &s.low
	c.High = &s.high
	c.N = s.n
	c.Harm = g.harmOf(s)
	c.Severity = g.severityOf(s)
}

func (c *candidate) advise(advice, command string) {
	c.Advice = advice + " " + command
	c.Command = command
}

func (a *analysis) findings() []schemas.Finding {
	found := []schemas.Finding{}
	for _, c := range a.candidates {
		if IsFault(c.Finding) || c.isNotable {
			found = append(found, c.Finding)
		}
	}
	return found
}

// report ranks some findings, and gives them their verdict.
func (a *analysis) report(found []schemas.Finding) Report {
	slices.SortStableFunc(found, worstFirst)
	main := a.set.Main()
	for i := range found {
		found[i].Rank = int64(i + 1)
		found[i].Model = main.ModelName()
		found[i].ModelDigest = main.ModelDigest()
	}
	return Report{found, a.conclude(found)}
}
