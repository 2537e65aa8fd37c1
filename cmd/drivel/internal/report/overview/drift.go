package overview

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/say"
)

func init() { notes[catalog.Sensitivity] = drift }

// drift is of the last run from the first.
func drift(ctx context.Context, c comparing) (*findings.Candidate, error) {
	if len(c.runs) < 2 {
		return nil, nil
	}
	first, last := c.runs[0], c.runs[len(c.runs)-1]
	if !last.HasDrift(first, c.labelMap) {
		return nil, nil
	}
	d, err := review.DriftOf(ctx, last, first)
	if err != nil {
		return nil, err
	}
	titles := review.Titles([]*review.Run{first, last})
	f := findings.NewCandidate(catalog.Brittle, "drift", "", "")
	f.Headline = "No word has clearly become more sensitive"
	f.Evidence = fmt.Sprintf("From %s to %s, the words' sensitivities drift by %.3f nats.", titles[0], titles[1], d.KL)
	f.Advise("Print the drift and those words:", findings.Command("drift", last.Location, "--baseline", first.Location, c.labelMapFlags()))
	var names []string
	for _, w := range d.Risen[:min(3, len(d.Risen))] {
		names = append(names, say.Quote(w.Word))
		f.Evidence += fmt.Sprintf(" %s now flips the label %s of the time, up from %s.", say.Quote(w.Word), say.Percent(w.After), say.Percent(w.Before))
	}
	if len(names) > 0 {
		f.Headline = "The label has come to hang on " + english.WordSeries(names, "and")
		f.Evidence += " A flip can be the right answer."
	}
	return f, nil
}
