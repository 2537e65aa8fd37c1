package overview

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

func init() { notes[catalog.Transfer] = transfer }

// agreement gives each model's transfer rate if it chose among the labels as often as it does, but blindly.
func agreement(ctx context.Context, r *review.Run) (map[string]float64, error) {
	type counts struct {
		n              float64
		wanted, chosen map[string]float64
	}
	by := map[string]*counts{}
	for t, err := range review.Rows[schemas.Transfer](ctx, r, catalog.Transfers) {
		if err != nil {
			return nil, err
		}
		if t.Predicted == nil || r.Defaults[*t.Label] {
			continue
		}
		if by[t.Model] == nil {
			by[t.Model] = &counts{0, map[string]float64{}, map[string]float64{}}
		}
		c := by[t.Model]
		c.n++
		c.wanted[*t.Label]++
		c.chosen[*t.Predicted]++
	}
	blind := map[string]float64{}
	for model, c := range by {
		for label, n := range c.wanted {
			blind[model] += n * c.chosen[r.TargetLabel(model, label)]
		}
		blind[model] /= c.n * c.n
	}
	return blind, nil
}

func transfer(ctx context.Context, c comparing) (*findings.Candidate, error) {
	var from *review.Run
	var best schemas.Metric
	var blind float64
	for _, r := range c.runs {
		blindRates, err := agreement(ctx, r)
		if err != nil {
			return nil, err
		}
		for _, m := range r.Overall("transfer_rate") {
			if m.N < catalog.FewRows || r.IsSource(*m.Model) {
				continue
			}
			if from == nil || *m.Low-blindRates[*m.Model] > *best.Low-blind {
				from = r
				best = m
				blind = blindRates[*m.Model]
			}
		}
	}
	if from == nil {
		return nil, nil
	}
	to := review.ShortName(*best.Model)
	f := findings.NewCandidate(catalog.Nonsense, "transfer", "", "")
	f.Headline = "Rubbish made for one model does not clearly carry over to another"
	f.Evidence = fmt.Sprintf("The strongest case is from %s to %s, where %s of %s texts keep their label (95%% interval %s). Giving the same answers in a random order would keep %s.",
		from.ModelName(), to, say.Percent(*best.Value), humanize.Comma(best.N), findings.ShareIn(best).Interval(), say.Percent(blind))
	recorded, _ := review.Set{from}.Recorded(ctx)
	f.Advise("See the rubbish itself, and its cues:", findings.Command("report", recorded.Input, "--output", "rubbish.html"))
	if *best.Low > blind {
		f.Severity = findings.Low
		f.Headline = fmt.Sprintf("Rubbish made for %s also works on %s", from.ModelName(), to)
	}
	return f, nil
}
