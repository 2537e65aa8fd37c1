package findings

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// What became of a finding since the baseline.
const (
	New        = "new"
	StillThere = "still there"
	Fixed      = "fixed"
)

// mostReplays bounds the old findings whose evidence is put to the model, the worst first.
const mostReplays = 25

// MostReplayCalls is what that can take: a text and its edit for each trial.
const MostReplayCalls = mostReplays * mostReplayed * 2

// replay gives the later set's faults their statuses, and adds each old fault that it lacks.
func (c comparison) replay(ctx context.Context, model models.Classifier) ([]schemas.Finding, error) {
	for _, now := range c.now.faults() {
		if c.wasLookedFor(now) {
			now.Status = new(New)
		}
	}
	var carried []schemas.Finding
	var unknown []string
	var replays int
	for _, was := range c.was.faults() {
		replayed := new(counter)
		if was.counter != nil && replays < mostReplays {
			replays++
			var err error
			if replayed, err = c.retry(ctx, model, was.counter); err != nil {
				return nil, err
			}
		}
		if c.markIfThere(was, replayed) {
			continue
		}
		if old := c.judge(was, replayed); old != nil {
			carried = append(carried, old.Finding)
		} else {
			unknown = append(unknown, c.keyNow(was))
		}
	}
	c.now.tested("The evidence of %s of %s, put to this model.", counted(replays, "finding"), c.was.set.Location())
	if len(unknown) > 0 {
		c.now.untested("What became of the baseline's %s.", series(unknown, 8))
	}
	// A key stands once, so an old fault takes the place of this audit's mere mention of it.
	found := slices.DeleteFunc(c.now.findings(), func(f schemas.Finding) bool {
		return slices.ContainsFunc(carried, func(old schemas.Finding) bool { return old.Key == f.Key })
	})
	return append(found, carried...), nil
}

// markIfThere reports whether the later set has a fault in the place of an old one.
func (c comparison) markIfThere(was *candidate, replayed *counter) bool {
	faults := c.now.faults()
	at := slices.IndexFunc(faults, func(now *candidate) bool { return c.areSame(now, was) })
	if at < 0 {
		return false
	}
	now := faults[at]
	// A bias has one key for a whole group, so one term may have been mended and another have gone wrong.
	hasMoved := was.Kind == Bias && !slices.ContainsFunc(was.Terms, func(term string) bool { return slices.Contains(now.Terms, term) })
	if hasMoved && c.changeOf(now) != "" && replayed.tried > 0 && c.isMended(was, replayed) {
		now.Evidence += fmt.Sprintf(" The baseline had another fault here, %s, which is fixed.", was.name)
		return true
	}
	now.Status = new(StillThere)
	now.Evidence += told(was, replayed)
	return true
}

// faults has the worst first.
func (a *analysis) faults() []*candidate {
	faults := slices.DeleteFunc(slices.Clone(a.candidates), func(c *candidate) bool { return !IsFault(c.Finding) })
	slices.SortStableFunc(faults, func(x, y *candidate) int { return worstFirst(x.Finding, y.Finding) })
	return faults
}

// told compares two models on the very same trials.
func told(was *candidate, replayed *counter) string {
	if replayed.tried == 0 {
		return ""
	}
	return fmt.Sprintf(" Of %s of the baseline's, %s went wrong then and %s do now.",
		counted(replayed.tried, "trial"), percent(drawnShare(was)), percent(float64(replayed.wrong)/float64(replayed.tried)))
}

// drawnShare is that of the trials which are replayed.
func drawnShare(was *candidate) float64 {
	drawn := newCounter(was.counter.rule)
	for _, e := range was.counter.drawn.entries {
		drawn.add(e.trial)
	}
	return float64(drawn.wrong) / float64(drawn.tried)
}

// gradingNow holds an old label or slice against all the rows of the later model.
func (c comparison) gradingNow(was *candidate) grading {
	g := grading{among: was.grading.among, usual: was.grading.usual, most: was.Severity}
	if overall := c.now.find(keyOf(Accuracy, overallSubject, "")); overall != nil && was.Kind == Accuracy {
		g.usual = overall.parts[""]
	}
	return g
}

// find is nil if nothing with that key was tested.
func (a *analysis) find(key string) *candidate {
	for _, c := range a.candidates {
		if c.Key == key {
			return c
		}
	}
	return nil
}

// isMended reports whether a fault's own trials go wrong under half as often, and no longer make one.
func (c comparison) isMended(was *candidate, replayed *counter) bool {
	g := c.gradingNow(was)
	s := shareOf(replayed.wrong, replayed.tried, g.among)
	return g.severityOf(s) == Info && 2*(s.value-g.usual.value) <= drawnShare(was)-was.grading.usual.value
}

// isUseless reports whether the model only guesses, and so has none of the faults of one that reads.
func (a *analysis) isUseless() bool {
	overall := a.find(keyOf(Accuracy, overallSubject, ""))
	return overall != nil && overall.Severity == High || a.find(keyOf(Run, oneLabelSubject, "")) != nil
}

// judge gives an old fault that the later set lacks a status. It is nil if nothing shows what became of it.
func (c comparison) judge(was *candidate, replayed *counter) *candidate {
	if c.now.isUseless() {
		return nil
	}
	if replayed.tried == 0 {
		hasGold := c.now.verdict.Accuracy != ""
		wasTestedAgain := c.now.find(c.keyNow(was)) != nil || was.Kind == Run && (hasGold || was.Subject != labelOrderSubject)
		if was.counter != nil || !wasTestedAgain {
			return nil
		}
		return c.carriedOver(was, Fixed, "This audit tested the same, and it no longer shows.")
	}
	g, status := c.gradingNow(was), Fixed
	if !c.isMended(was, replayed) {
		status = StillThere
		g.least = Low
	}
	old := c.carriedOver(was, status, strings.TrimSpace(told(was, replayed)))
	old.count(replayed, g)
	for i := range old.Examples {
		e := &old.Examples[i]
		e.RowIndex = nil // it is the baseline's
		e.Predicted = c.nameNow(e.Predicted)
		e.Label = optional.OrNull(c.nameNow(optional.Value(e.Label)))
		e.EditedPredicted = optional.OrNull(c.nameNow(optional.Value(e.EditedPredicted)))
	}
	if status == StillThere {
		old.Evidence += " This audit's own tests left it out, or fell short of showing it."
		old.advise("The baseline's report has its advice:", command("report", unlikeHere(c.was.set.Location()), "--output", "baseline.html"))
	}
	return old
}

func (c comparison) carriedOver(was *candidate, status, evidence string) *candidate {
	old := &candidate{Finding: schemas.Finding{
		Key: c.keyNow(was), Kind: was.Kind, Subject: was.Subject, Label: optional.OrNull(c.nameNow(optional.Value(was.Label))),
		Severity: Info, Status: &status, Terms: was.Terms, Evidence: evidence,
		Headline: "Fixed: " + was.name,
	}}
	if status == StillThere {
		old.Headline = "The baseline's evidence still shows " + was.name
	}
	old.advise("Hold later models, such as NEW, to this audit:", command("check", "NEW", "--baseline", here))
	return old
}

// retry puts a fair sample of some trials to the model, both the wrong ones and the right. Only the
// wrong ones would flatter a model that has the same fault on other rows. It answers in the baseline's labels.
func (c comparison) retry(ctx context.Context, model models.Classifier, old *counter) (*counter, error) {
	var inputs []models.Input
	for _, e := range old.drawn.entries {
		inputs = append(inputs, models.Input{Context: optional.Value(e.Context), Text: e.Text})
		if e.EditedText != nil {
			inputs = append(inputs, models.Input{Context: optional.Value(e.Context), Text: *e.EditedText})
		}
	}
	outputs, err := score.Inputs(ctx, model, inputs, func(n int) { progress.Add(ctx, progress.Calls, n) })
	if err != nil {
		return nil, err
	}
	oldNames := slices.Clone(model.Labels())
	for was, is := range c.names {
		if at := slices.Index(model.Labels(), is); at >= 0 {
			oldNames[at] = was
		}
	}
	replayed := newCounter(old.rule)
	for _, e := range old.drawn.entries {
		before, after := outputs[0], outputs[0]
		outputs = outputs[1:]
		if e.EditedText != nil {
			after = outputs[0]
			outputs = outputs[1:]
		}
		if before.Err == nil && after.Err == nil {
			replayed.add(e.answered(before, after, oldNames))
		}
	}
	return replayed, nil
}

func (t trial) answered(before, after models.Output, labels []string) trial {
	t.Predicted = labels[before.Predicted()]
	t.Confidence = before.Confidence(before.Predicted())
	t.Score = before.Score
	if t.EditedText != nil {
		label := after.Predicted()
		t.EditedPredicted = &labels[label]
		t.EditedConfidence = after.Confidence(label)
		t.EditedScore = after.Score
		t.shift = after.Chances()[label] - before.Chances()[label]
	}
	return t
}
