package overview

import (
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/cmd/drivel/internal/gate"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/review"
)

func init() { notes[catalog.Rubbish] = compareModels }

// apart is how far a metric's intervals in two runs are from meeting.
func apart(a, b *review.Run, metric string) float64 {
	x, y := a.Metric(metric, ""), b.Metric(metric, "")
	if x.Low == nil || y.Low == nil {
		return -1
	}
	return max(*x.Low-*y.High, *y.Low-*x.High)
}

// farthest is the two comparable runs that lie most surely apart on nonsense, in the order given.
func farthest(runs []*review.Run, labelMap map[string]string) (earlier, later *review.Run) {
	widest := -2.0
	for i, a := range runs {
		for _, b := range runs[i+1:] {
			x, y := a.Metric("rubbish_auroc", ""), b.Metric("rubbish_auroc", "")
			if min(x.N, y.N) < catalog.FewRows || !a.SameRows(b) || len(a.Unlike(b)) > 0 {
				continue
			}
			gap := max(apart(a, b, "rubbish_auroc"), apart(a, b, "confident_rubbish_rate"))
			if _, err := b.MatchLabels(a, labelMap); err == nil && gap > widest {
				earlier = a
				later = b
				widest = gap
			}
		}
	}
	return earlier, later
}

func compareModels(ctx context.Context, c comparing) (*findings.Candidate, error) {
	earlier, later := farthest(c.runs, c.labelMap)
	if earlier == nil {
		return nil, nil
	}
	rules := gate.Defaults()
	rules.LabelMap = c.labelMap
	movements, _, err := rules.Movements(ctx, review.SetOf(later, c.all), review.SetOf(earlier, c.all))
	if err != nil {
		return nil, err
	}
	moved := map[string]gate.Movement{}
	for _, m := range slices.Backward(movements) {
		moved[m.Name] = m
	}
	auroc, fooled := moved["rubbish_auroc"], moved["confident_rubbish_rate"]
	titles := review.Titles([]*review.Run{earlier, later})
	f := findings.NewCandidate(catalog.Nonsense, "comparison", "", "")
	switch {
	case auroc.IsWorse:
		f.Headline = fmt.Sprintf("%s tells nonsense from real text worse than %s", titles[1], titles[0])
	case fooled.IsWorse:
		f.Headline = fmt.Sprintf("%s is sure of nonsense more often than %s", titles[1], titles[0])
	case auroc.IsBetter:
		f.Headline = fmt.Sprintf("%s tells nonsense from real text better than %s", titles[1], titles[0])
	case fooled.IsBetter:
		f.Headline = fmt.Sprintf("%s is sure of nonsense less often than %s", titles[1], titles[0])
	default:
		f.Headline = fmt.Sprintf("%s and %s are not clearly different on nonsense", titles[0], titles[1])
	}
	// A sweep's cells are not an old model and a new one.
	if (auroc.IsWorse || fooled.IsWorse) && later.Sweep == "" {
		f.Severity = findings.Low
	}
	f.Evidence = fmt.Sprintf("On %s the rubbish AUROC of %s is %.3f against %.3f, a change of %+.3f (%+.3f to %+.3f).",
		later.DataName(), titles[1], auroc.Value, auroc.Baseline, auroc.Change, auroc.Low, auroc.High)
	for _, m := range []gate.Movement{fooled, moved["accuracy"]} {
		if m.Rows >= catalog.FewRows {
			f.Evidence += fmt.Sprintf(" %s is %.1f%% against %.1f%%, a change of %+.1f points (%+.1f to %+.1f).", m.Title, 100*m.Value, 100*m.Baseline, 100*m.Change, 100*m.Low, 100*m.High)
		}
	}
	if len(c.runs) > 2 {
		f.Evidence += " Of the runs that can be compared, these two lie farthest apart."
	}
	var defaults []string
	for _, label := range later.Defaults.Names() {
		defaults = append(defaults, "--default-label="+label)
	}
	f.Advise("Make the comparison a gate:", findings.Command("check", later.Location, "--baseline", earlier.Location, defaults, c.labelMapFlags()))
	return f, nil
}
