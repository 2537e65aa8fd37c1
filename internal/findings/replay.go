package findings

import (
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/method/edits"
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

// replay gives the later set's findings their statuses, and adds each old fault that it lacks.
func (c comparison) replay(ctx context.Context, model models.Classifier) ([]schemas.Finding, error) {
	for _, now := range c.now.candidates {
		if IsFault(now.Finding) && c.wasLookedFor(now) {
			now.Status = new(StillThere)
		}
		if c.changeOf(now) != "" && !slices.ContainsFunc(c.counterparts(now), func(was *candidate) bool { return IsFault(was.Finding) }) {
			now.Status = new(New)
		}
	}
	var gone []schemas.Finding
	var replays, unknown int
	for _, was := range c.was.faults() {
		var replayed *counter
		if was.counter != nil && replays < mostReplays {
			replays++
			var err error
			if replayed, err = c.retry(ctx, model, was.counter); err != nil {
				return nil, err
			}
		}
		at := slices.IndexFunc(c.now.candidates, func(now *candidate) bool { return IsFault(now.Finding) && c.areSame(now, was) })
		switch {
		case at >= 0:
			c.now.candidates[at].Evidence += told(was, replayed)
		case replayed != nil && replayed.tried > 0:
			gone = append(gone, c.judge(was, replayed))
		case was.counter == nil && was.Subject != overlapSubject && c.now.set.Of(was.job) != nil:
			gone = append(gone, c.carriedOver(was, Fixed, "This audit tested the same, and it no longer shows.").Finding)
		default:
			unknown++
		}
	}
	c.now.tested("The evidence of %s of %s, put to this model.", counted(replays, "finding"), c.was.set.Location())
	if unknown > 0 {
		c.now.untested("Whether %s of the baseline are fixed, since their evidence could not be replayed.", counted(unknown, "more finding"))
	}
	// A key stands once, so an old fault takes the place of this audit's mere mention of it.
	found := slices.DeleteFunc(c.now.findings(), func(f schemas.Finding) bool {
		return slices.ContainsFunc(gone, func(old schemas.Finding) bool { return old.Key == f.Key })
	})
	return append(found, gone...), nil
}

// faults has the worst first.
func (a *analysis) faults() []*candidate {
	faults := slices.DeleteFunc(slices.Clone(a.candidates), func(c *candidate) bool { return !IsFault(c.Finding) })
	slices.SortStableFunc(faults, func(x, y *candidate) int { return worstFirst(x.Finding, y.Finding) })
	return faults
}

func told(was *candidate, replayed *counter) string {
	if replayed == nil || replayed.tried == 0 {
		return ""
	}
	return fmt.Sprintf(" On %d of the baseline's own trials, %s go wrong. It had %s.", replayed.tried, shareOf(replayed.wrong, replayed.tried, 1), percent(*was.Value))
}

// judge calls an old fault fixed if its own trials go wrong under half as often, and no longer make a fault.
func (c comparison) judge(was *candidate, replayed *counter) schemas.Finding {
	g := grading{among: was.grading.among, usual: was.grading.usual, most: was.Severity}
	s := shareOf(replayed.wrong, replayed.tried, g.among)
	status := Fixed
	if g.severityOf(s) != Info || 2*(s.value-g.usual) > *was.Value-g.usual {
		status = StillThere
	}
	old := c.carriedOver(was, status, "This audit's own tests make no fault of it."+told(was, replayed))
	old.count(replayed, g)
	for i := range old.Examples {
		e := &old.Examples[i]
		e.RowIndex = nil // it is the baseline's
		e.Predicted = c.names[e.Predicted]
		e.Label = optional.OrNull(c.names[optional.Value(e.Label)])
		e.EditedPredicted = optional.OrNull(c.names[optional.Value(e.EditedPredicted)])
	}
	if status == StillThere {
		old.advise("Its examples are in the baseline's report:", command("report", unlikeHere(c.was.set.Location()), "--output", "baseline.html"))
	}
	return old.Finding
}

func (c comparison) carriedOver(was *candidate, status, evidence string) *candidate {
	old := &candidate{Finding: schemas.Finding{
		Key: c.keyNow(was), Kind: was.Kind, Subject: was.Subject, Label: optional.OrNull(c.names[optional.Value(was.Label)]),
		Severity: Info, Status: &status, Terms: was.Terms, Evidence: evidence,
		Headline: "Fixed: " + was.name,
	}}
	if status == StillThere {
		old.Headline = "Still there: " + was.name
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
		oldNames[slices.Index(model.Labels(), is)] = was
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
		t.shift = edits.Chances(after)[label] - edits.Chances(before)[label]
	}
	return t
}
