package findings

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/cmd/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/schemas"
)

// shortcut tells of the run with the most flags. Of equal ones it takes the last, which is the newest.
func shortcut(ctx context.Context, runs []*review.Run) (*Finding, error) {
	if len(runs) == 0 {
		return nil, nil
	}
	r := runs[0]
	for _, other := range runs {
		if other.Count("flags") >= r.Count("flags") {
			r = other
		}
	}
	flags, err := r.Flags(ctx)
	if err != nil {
		return nil, err
	}
	if len(flags) == 0 {
		return noShortcut(r), nil
	}
	top := flags[0]
	f := &Finding{
		Kind: Weakness, Title: fmt.Sprintf("%s may be a shortcut to %s", quote(top.Word), quote(top.Label)),
		Evidence: fmt.Sprintf("%s That is counted on %d rows (95%% interval %.0f–%.0f%%). %s",
			top.Reason, top.RowsTried, 100*top.FlipRateLow, 100*top.FlipRateHigh, terminal.Whereabouts(top)),
		Advice:  terminal.FlagsAreLeads + " If it should not, mend those rows of the training set, train again, and hold the new model's run, NEW, to this:",
		Command: command("check", "NEW", "--max", "flags=0"),
	}
	if len(runs) > 1 {
		f.Title += ", in " + r.ModelName() + " on " + r.DataName()
	}
	if others := flags[1:]; len(others) > 0 {
		f.Evidence += " Also flagged: " + listWords(others) + "."
	}
	turns, err := terminal.Turns(1, review.Rows[schemas.Insertion](ctx, r, catalog.Insertions))
	for _, turn := range turns[top.Word] {
		f.Example = terminal.InsertionLines(&turn)
	}
	return f, err
}

func listWords(shortcuts []schemas.Shortcut) string {
	const most = 5
	var names []string
	for _, s := range shortcuts[:min(len(shortcuts), most)] {
		names = append(names, quote(s.Word))
	}
	if len(shortcuts) > most {
		names = append(names, fmt.Sprint(len(shortcuts)-most, " more"))
	}
	return english.WordSeries(names, "and")
}

func noShortcut(r *review.Run) *Finding {
	spot := r.BlindSpots()[0]
	return &Finding{
		Kind: Note, Title: "No word was flagged as a shortcut",
		Evidence: fmt.Sprintf("%s words and phrases were tried. That does not prove the model clean. The run could not have found %s",
			humanize.Comma(r.Count("candidates_tried")), strings.ToLower(spot[:1])+spot[1:]),
		Advice:  "Have a later model's run, NEW, fail on any flag:",
		Command: command("check", "NEW", "--max", "flags=0"),
	}
}
