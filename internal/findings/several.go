package findings

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// OfAll is for any runs, given with the oldest first. It has the findings of the newest model, or the worst of each of a
// sweep's cells, and then those that compare runs. It has a verdict only where all that is of one set.
func OfAll(ctx context.Context, runs []*review.Run, labelMap map[string]string) (Report, error) {
	all := Report{Findings: []schemas.Finding{}}
	sets := slices.DeleteFunc(review.Sets(runs), func(s review.Set) bool { return s[0].HasSeveralModels() })
	var judged int
	for _, set := range slices.Backward(sets) {
		isCell := set[0].Sweep != ""
		if !isCell && !set.Main().SameModel(sets[len(sets)-1].Main(), "model") {
			continue
		}
		own, err := Of(ctx, set)
		if err != nil {
			return all, err
		}
		judged++
		all.Verdict = own.Verdict
		if isCell {
			all.Findings = slices.Insert(all.Findings, 0, worstOfCell(set.Main(), own.Findings)...)
			continue
		}
		all.Findings = append(all.Findings, slices.DeleteFunc(own.Findings, func(f schemas.Finding) bool {
			return slices.ContainsFunc(all.Findings, func(newer schemas.Finding) bool { return newer.Key == f.Key })
		})...)
	}
	if judged > 1 {
		all.Verdict = review.Verdict{}
	}
	slices.SortStableFunc(all.Findings, worstFirst)
	const mostOfCells = 12
	if runs[0].Sweep != "" {
		all.Findings = all.Findings[:min(len(all.Findings), mostOfCells)]
	}
	compared, err := comparisons(ctx, runs, labelMap)
	all.Findings = append(compared, all.Findings...)
	slices.SortStableFunc(all.Findings, func(x, y schemas.Finding) int { return cmp.Compare(rankOf(x.Severity), rankOf(y.Severity)) })
	for i := range all.Findings {
		all.Findings[i].Rank = int64(i + 1)
	}
	return all, err
}

func worstOfCell(cell *review.Run, found []schemas.Finding) []schemas.Finding {
	found = found[:min(1, len(found))]
	for i := range found {
		found[i].Headline += fmt.Sprintf(" (%s on %s)", cell.ModelName(), cell.DataName())
	}
	return found
}

func comparisons(ctx context.Context, runs []*review.Run, labelMap map[string]string) ([]schemas.Finding, error) {
	models, errOfModels := compareModels(ctx, review.OfKind(runs, catalog.Rubbish), labelMap)
	transferred, errOfTransfer := transfer(ctx, review.OfKind(runs, catalog.Transfer))
	drifted, errOfDrift := drift(ctx, review.OfKind(runs, catalog.Sensitivity), labelMap)
	found := []schemas.Finding{}
	for _, c := range []*candidate{models, transferred, drifted} {
		if c != nil {
			found = append(found, c.Finding)
		}
	}
	return found, cmp.Or(errOfModels, errOfTransfer, errOfDrift)
}

// newNote is a finding that belongs to no one set.
func newNote(kind, subject string) *candidate { return new(analysis).add(nil, kind, subject, "") }

// apart is how far a metric's intervals in two runs are from meeting.
func apart(a, b *review.Run, metric string) float64 {
	x, y := a.Metric(metric, ""), b.Metric(metric, "")
	if x.Low == nil || y.Low == nil {
		return -1
	}
	return max(*x.Low-*y.High, *y.Low-*x.High)
}

// farthest is the two comparable runs that lie most surely apart on nonsense, in the order given.
func farthest(runs []*review.Run, labelMap map[string]string) (earlier, later *review.Run, names map[string]string) {
	widest := -2.0
	for i, a := range runs {
		for _, b := range runs[i+1:] {
			x, y := a.Metric("rubbish_auroc", ""), b.Metric("rubbish_auroc", "")
			if min(x.N, y.N) < fewRows || !a.SameRows(b) || len(a.Unlike(b)) > 0 {
				continue
			}
			gap := max(apart(a, b, "rubbish_auroc"), apart(a, b, "confident_rubbish_rate"))
			if matched, err := b.MatchLabels(a, labelMap); err == nil && gap > widest {
				earlier = a
				later = b
				names = matched
				widest = gap
			}
		}
	}
	return earlier, later, names
}

// ChangeConfidence is that of each metric's change between two runs, wherever a report gives one.
// By Bonferroni's rule, ten such intervals have 95% together.
const ChangeConfidence = 0.995

func compareModels(ctx context.Context, runs []*review.Run, labelMap map[string]string) (*candidate, error) {
	earlier, later, names := farthest(runs, labelMap)
	if earlier == nil {
		return nil, nil
	}
	auroc, fooled, accuracy := review.Key{Metric: "rubbish_auroc"}, review.Key{Metric: "confident_rubbish_rate"}, review.Key{Metric: "accuracy"}
	pairs, err := later.Pairs(ctx, earlier, names, []review.Key{auroc, fooled, accuracy})
	if err != nil {
		return nil, err
	}
	titles := review.Titles([]*review.Run{earlier, later})
	d := metrics.Differ(&pairs[auroc].Run, &pairs[auroc].Baseline, ChangeConfidence)
	f := newNote(Rubbish, "comparison")
	f.Headline = fmt.Sprintf("%s and %s are not clearly different on nonsense", titles[0], titles[1])
	f.Evidence = fmt.Sprintf("On %s the rubbish AUROC of %s is %.3f against %.3f, a change of %+.3f (%+.3f to %+.3f).", later.DataName(), titles[1], d.Value, d.Baseline, d.Change, d.Low, d.High)
	f.advise("Make the comparison a gate:", command("check", later.Location, "--baseline", earlier.Location, defaultLabelFlags(later), labelMapFlags(labelMap)))
	switch {
	case d.Low > 0:
		f.Headline = fmt.Sprintf("%s tells nonsense from real text better than %s", titles[1], titles[0])
	case d.High < 0:
		f.Severity = Low
		f.Headline = fmt.Sprintf("%s tells nonsense from real text worse than %s", titles[1], titles[0])
	}
	if p := pairs[fooled]; min(p.Run.N, p.Baseline.N) > 0 {
		aurocIsClear := d.Low > 0 || d.High < 0
		f.tellConfidentRubbish(metrics.DifferRates(&p.Run, &p.Baseline, ChangeConfidence), titles, aurocIsClear)
	}
	if p := pairs[accuracy]; min(p.Run.N, p.Baseline.N) >= fewRows {
		d := metrics.Differ(&p.Run, &p.Baseline, ChangeConfidence)
		f.Evidence += fmt.Sprintf(" Accuracy is %.1f%% against %.1f%%, a change of %+.1f points (%+.1f to %+.1f).", 100*d.Value, 100*d.Baseline, 100*d.Change, 100*d.Low, 100*d.High)
	}
	if later.Sweep != "" { // its cells are not an old model and a new one
		f.Severity = Info
	}
	if len(runs) > 2 {
		f.Evidence += " Of the runs that can be compared, these two lie farthest apart."
	}
	return f, nil
}

// tellConfidentRubbish adds to a comparison of two runs. It takes the headline where it is clearly worse, or where only it is clear.
func (c *candidate) tellConfidentRubbish(d metrics.Difference, titles []string, aurocIsClear bool) {
	c.Evidence += fmt.Sprintf(" Confident rubbish is %.1f%% against %.1f%%, a change of %+.1f points (%+.1f to %+.1f).", 100*d.Value, 100*d.Baseline, 100*d.Change, 100*d.Low, 100*d.High)
	switch {
	case d.Low > 0 && c.Severity != Low:
		c.Severity = Low
		c.Headline = fmt.Sprintf("%s is sure of nonsense more often than %s", titles[1], titles[0])
	case d.High < 0 && !aurocIsClear:
		c.Headline = fmt.Sprintf("%s is sure of nonsense less often than %s", titles[1], titles[0])
	}
}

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

func transfer(ctx context.Context, runs []*review.Run) (*candidate, error) {
	var from *review.Run
	var best schemas.Metric
	var blind float64
	for _, r := range runs {
		blindRates, err := agreement(ctx, r)
		if err != nil {
			return nil, err
		}
		for _, m := range r.Overall("transfer_rate") {
			if m.N < fewRows || r.IsSource(*m.Model) {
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
	f := newNote(Rubbish, "transfer")
	f.Headline = "Rubbish made for one model does not clearly carry over to another"
	f.Evidence = fmt.Sprintf("The strongest case is from %s to %s, where %s of %s texts keep their label (95%% interval %s). Giving the same answers in a random order would keep %s.",
		from.ModelName(), to, percent(*best.Value), humanize.Comma(best.N), interval(best), percent(blind))
	recorded, _ := Recorded(ctx, review.Set{from})
	f.advise("See the rubbish itself, and its cues:", command("report", recorded.Input, "--output", "rubbish.html"))
	if *best.Low > blind {
		f.Severity = Low
		f.Headline = fmt.Sprintf("Rubbish made for %s also works on %s", from.ModelName(), to)
	}
	return f, nil
}

// drift is of the last run from the first.
func drift(ctx context.Context, runs []*review.Run, labelMap map[string]string) (*candidate, error) {
	if len(runs) < 2 {
		return nil, nil
	}
	first, last := runs[0], runs[len(runs)-1]
	if !last.HasDrift(first, labelMap) {
		return nil, nil
	}
	d, err := review.DriftOf(ctx, last, first)
	if err != nil {
		return nil, err
	}
	titles := review.Titles([]*review.Run{first, last})
	f := newNote(Invariance, "drift")
	f.Headline = "No word has clearly become more sensitive"
	f.Evidence = fmt.Sprintf("From %s to %s, the words' sensitivities drift by %.3f nats.", titles[0], titles[1], d.KL)
	f.advise("Print the drift and those words:", command("drift", last.Location, "--baseline", first.Location, labelMapFlags(labelMap)))
	var names []string
	for _, w := range d.Risen[:min(3, len(d.Risen))] {
		names = append(names, quote(w.Word))
		f.Evidence += fmt.Sprintf(" %s now flips the label %s of the time, up from %s.", quote(w.Word), percent(w.After), percent(w.Before))
	}
	if len(names) > 0 {
		f.Headline = "The label has come to hang on " + english.WordSeries(names, "and")
		f.Evidence += " A flip can be the right answer."
	}
	return f, nil
}
