package catalog

import (
	"fmt"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// Data is the kind of finding that lies in the rows.
var Data = findings.Declare(findings.Kind{Name: "data", Stakes: "This lies in the data, and can make the model look better or worse than it is."})

// WithTraining is what an audit covers if it was given the training set.
const WithTraining = "--train"

// addData enters a finding about some of so many rows. Such a fault makes figures doubtful, and need not make any row wrong. So it is never high.
func addData(s *findings.Sheet, subject, name string, some *evidence.Counter, rows metrics.Mass) (_ *findings.Candidate, found int64) {
	count := evidence.Count{Tried: rows, Wrong: some.Where(evidence.Any)}
	c := s.Add(Data, subject, "", name)
	c.Measure(findings.ShareOf(count, 1), findings.Grading{Most: findings.Medium})
	c.Examples = evidence.ExamplesOf(evidence.Always, some)
	c.IsNotable = count.Wrong.N > 0
	return c, count.Wrong.N
}

const cutShortSubject = "cut short"

func answeredRows(r *Facts) metrics.Mass { return r.Evidence.Of(answered.Of("")).Where(evidence.Any) }

func findCutShort(s *findings.Sheet, r *Facts) *findings.Candidate {
	c, cut := addData(s, cutShortSubject, "rows that are cut short", r.Evidence.Of(cutShort.Of("")), answeredRows(r))
	c.Causes = []string{cutShortSubject}
	c.Headline = fmt.Sprintf("The model reads only the start of %s of rows", c.Share.Percent())
	c.Evidence = fmt.Sprintf("It left out the end of %d of %s (%s).", cut, say.Count(c.N, "row"), c.Share.Interval())
	c.Advise(s.Retest("Let it read more of each text, or classify a long one in parts."))
	return c
}

// Copies are what a run's rows come to when those with the same text meet.
type Copies struct {
	// Labelled rows have a gold label. Conflicting ones have a text that is also under another, and hold so many Texts.
	Labelled, Conflicting, Texts metrics.Mass
	// Compared rows were held against a training set. It has the Shared ones, if case, spacing and punctuation are ignored, and the Same ones as they are.
	Compared, Shared, Same metrics.Mass
	// Of the shared rows, SharedLabelled have a gold label, and the model gets SharedWrong wrong.
	SharedLabelled, SharedWrong metrics.Mass
}

// copies has a subject for each of those counts.
var copies = evidence.Declare(evidence.Test{Name: "copies", Examples: 3})

func (c *Copies) bySubject() map[string]*metrics.Mass {
	return map[string]*metrics.Mass{
		"labelled": &c.Labelled, "conflicting": &c.Conflicting, "conflicting texts": &c.Texts,
		"compared with training": &c.Compared, "shared": &c.Shared, "shared exactly": &c.Same, "shared and labelled": &c.SharedLabelled, "shared and wrong": &c.SharedWrong,
	}
}

// Add takes in the counts of other texts.
func (c *Copies) Add(other Copies) {
	others := other.bySubject()
	for subject, n := range c.bySubject() {
		*n = n.Plus(*others[subject])
	}
}

// Record adds the counts to a run's evidence, with some of the rows.
func (c *Copies) Record(to *evidence.Set, conflicting, shared []schemas.Case) {
	examples := map[string][]schemas.Case{"conflicting": conflicting, "shared": shared}
	for subject, n := range c.bySubject() {
		to.AddAlike(copies.Of(subject), evidence.Answers{}, *n, examples[subject]...)
	}
}

// copiesIn are zero for a run of an earlier release.
func copiesIn(r *Facts) (c Copies) {
	for subject, n := range c.bySubject() {
		*n = r.Evidence.Of(copies.Of(subject)).Where(evidence.Any)
	}
	return c
}

func findConflicts(s *findings.Sheet, r *Facts) {
	counts := copiesIn(r)
	if counts.Labelled.N == 0 {
		return
	}
	c, rows := addData(s, "conflicting labels", "equal texts with different labels", r.Evidence.Of(copies.Of("conflicting")), counts.Labelled)
	c.Headline = fmt.Sprintf("%s have a text that is also under another gold label", say.Count(rows, "row"))
	c.Evidence = fmt.Sprintf("They are %s of %s, and hold %s. No model can get them all right.", c.Share.Percent(), say.Count(c.N, "row"), say.Count(counts.Texts.N, "different text"))
	c.Advise("Give each such text one label. This writes every row, to be grouped by text:", findings.Beside(s.Again("predict").Without("sample", "cover-labels"), "rows"))
}

func findOverlap(s *findings.Sheet, r *Facts, all evidence.Count) {
	// An earlier release's audit has no counts, but has any overlap among its stored findings.
	const search = "rows in the training set"
	if s.Train != "" {
		s.Searched(search)
	}
	counts := copiesIn(r)
	if counts.Compared.N == 0 {
		if s.Train == "" && r.IsInAudit {
			s.Untested("Whether the training set has these rows too, which would flatter the accuracy. Give it with --train.")
		}
		return
	}
	s.Tested("Whether the training set has any of the %s.", say.Count(counts.Compared.N, "row"))
	c, shared := addData(s, "shared with training", "rows that the training set also has", r.Evidence.Of(copies.Of("shared")), counts.Compared)
	c.Search = search
	c.Causes = []string{leaks}
	c.Headline = fmt.Sprintf("The training set also has %d of the %s", shared, say.Count(c.N, "audited row"))
	c.Evidence = fmt.Sprintf("That is %s, if case, spacing and punctuation are ignored. %d are the very same.", c.Share.Percent(), counts.Same.N)
	if others := all.Less(evidence.Count{Tried: counts.SharedLabelled, Wrong: counts.SharedWrong}); others.Tried.N > 0 && shared > 0 {
		c.Evidence += fmt.Sprintf(" Accuracy on the other rows is %.1f%%.", 100*(1-findings.ShareOf(others, 1).Value))
	}
	c.Advise("This writes the training set without them, and with counter-examples to any other finding:", s.Augment())
}
