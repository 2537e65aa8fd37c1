package findings

import (
	"cmp"
	"fmt"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/schemas"
)

// At most mostReplays of a baseline's faults are put to the later model, the worst first. mostReplayed trials of each can show that under 3% go wrong.
const (
	mostReplays  = 25
	mostReplayed = 200
)

// MostReplayCalls is what that can take: a text and its edit for each trial.
const MostReplayCalls = mostReplays * mostReplayed * 2

// A Replay is a fair sample of the trials of a baseline's fault, both the wrong ones and the right.
// Only the wrong ones would flatter a model that has the same fault on other rows.
type Replay struct {
	fault *Candidate
	part  Part
	draw  evidence.Draw
}

// Replays has an empty one for each part of a baseline's faults that a later sheet has not tried. Offer fills them.
func Replays(was, now *Sheet) (replays []*Replay) {
	for _, fault := range was.faults() {
		own := now.Find(fault.Key)
		for _, part := range fault.Faulty() {
			wasTried := own != nil && own.shareFor(part.Of) != nil
			if part.Rule != nil && !part.IsFitted && !wasTried && now.sharing(fault) == nil && len(replays) < mostReplays {
				replays = append(replays, &Replay{fault, part, evidence.Draw{Most: mostReplayed}})
			}
		}
	}
	return replays
}

// Offer takes any trial of the baseline.
func (r *Replay) Offer(t *evidence.Trial) {
	if t.Key != r.part.Trials {
		return
	}
	if counts, _ := r.part.Rule(t.Answers()); counts {
		number := seed.Hash(0, "replay", optional.Value(t.Context), t.Text, optional.Value(t.EditedText))
		r.draw.Offer(evidence.Ticket{Number: number, Weight: t.Weight, Case: t.Case})
	}
}

// Trials are those that were drawn.
func (r *Replay) Trials() (trials []evidence.Trial) {
	for _, ticket := range r.draw.Tickets() {
		trials = append(trials, evidence.Trial{Key: r.part.Trials, Weight: ticket.Weight, Case: ticket.Case})
	}
	return trials
}

// Replayed enters what the sheet's model made of a replay's trials, which are in the baseline's names for the labels.
// So a fault that this audit did not test, or missed, still has a figure. names are the sheet's own.
func (s *Sheet) Replayed(r *Replay, answered []evidence.Trial, names map[string]string, baseline string) {
	was := r.fault
	counter := evidence.NewCounter()
	for _, t := range answered {
		counter.Add(&t)
	}
	count := counter.By(r.part.Rule)
	if count.Tried.N == 0 {
		return
	}
	c := NewCandidate(KindOf(was.Finding), was.Subject, optional.Value(was.Label), was.Name)
	c.Terms = was.Terms[:min(1, len(was.Terms))]
	if was.isByTerm() {
		c.Terms = []string{r.part.Of}
	}
	c.OfOneLabel = was.OfOneLabel
	c.Causes = was.Causes
	g := r.part.Grading
	c.Measure(ShareOf(count, g.Among), Grading{Among: g.Among, Usual: g.Usual, Most: was.Severity})
	c.Of = r.part.Of
	c.parts = []Part{c.Part}
	c.Examples = evidence.ExamplesOf(r.part.Rule, counter)
	rename := func(label string) string { return cmp.Or(names[label], label) }
	for i := range c.Examples {
		e := &c.Examples[i]
		e.RowIndex = nil // it is the baseline's
		e.Predicted = rename(e.Predicted)
		e.Label = optional.OrNull(rename(optional.Value(e.Label)))
		e.EditedPredicted = optional.OrNull(rename(optional.Value(e.EditedPredicted)))
	}
	c.Headline = "The baseline's evidence still shows " + was.Name
	c.Evidence = fmt.Sprintf("Of %s of the baseline's, %s go wrong with this model. This audit's own tests left it out, or fell short of showing it.", say.Count(c.N, "trial"), c.Share)
	c.Advise("The baseline's report has its advice:", Command("report", Path(baseline), "--output", "baseline.html"))
	s.candidates = append(s.candidates, c)
}

// Recall enters those of an audit's stored findings that its evidence lacks: what it replayed, and what an earlier release counted apart.
// They have no trials, so a fault is replayed for one generation of models only.
func (s *Sheet) Recall(stored []schemas.Finding) {
	for _, f := range stored {
		f.Status = nil
		c := &Candidate{Finding: f, Name: f.Key}
		if c.isByTerm() {
			c.Of = f.Terms[0]
		}
		own := s.Find(f.Key)
		if f.Value == nil || own != nil && (!c.isByTerm() || own.shareFor(c.Of) != nil) {
			continue
		}
		c.Share = Share{Value: *f.Value, Low: *f.Low, High: *f.High, N: f.N}
		s.candidates = append(s.candidates, c)
	}
}
