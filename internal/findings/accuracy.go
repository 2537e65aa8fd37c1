package findings

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// tellingRows can show that a model only guesses.
const tellingRows = 30

const (
	overallSubject  = "overall"
	oneLabelSubject = "one label"
)

// predictions is what a pass over that table counts.
type predictions struct {
	run     *review.Run
	all     *counter
	byLabel map[string]*counter
	// confusions count the wrong rows by their gold label, and then by their predicted one.
	confusions map[string]map[string]int64
	given      map[string]int64
	slices     slicer
	conflicts  conflicts
	cutShort   *counter
}

func trialOf(p schemas.Prediction) trial {
	return trial{Case: schemas.Case{
		RowIndex: &p.RowIndex, Context: p.Context, Text: *p.Text, Label: p.Label, Predicted: *p.Predicted, Confidence: p.Confidence, Score: p.Score,
	}}
}

func (a *analysis) findInPredictions(ctx context.Context) error {
	r := a.set.Of(catalog.Predict)
	if r == nil {
		if main := a.set.Main(); main.Metric("accuracy", "").Value != nil {
			m := main.Metric("accuracy", "")
			a.verdict.Accuracy = fmt.Sprintf("Accuracy is %.1f%% (%s) on %s.", 100*(*m.Value), interval(m), counted(m.N, "row"))
		}
		return nil
	}
	p := &predictions{
		run: r, all: newCounter(byGoldLabel), byLabel: map[string]*counter{}, confusions: map[string]map[string]int64{}, given: map[string]int64{},
		slices: newSlicer(), conflicts: newConflicts(), cutShort: newCounter(always),
	}
	for row, err := range review.Rows[schemas.Prediction](ctx, r, catalog.Predictions) {
		if err != nil {
			return err
		}
		if row.Predicted != nil {
			p.add(row)
		}
	}
	a.findCutShort(r, p.cutShort, r.Count("rows_ok"))
	if p.all.tried == 0 {
		a.suspectOneLabel(p)
		a.untested("Accuracy, weak labels and weak slices, since no row has both a gold label and an answer.")
		return nil
	}
	a.findOverall(p)
	a.findWeakLabels(p)
	a.findWeakSlices(p)
	a.findConflicts(p)
	return nil
}

func (p *predictions) add(row schemas.Prediction) {
	t := trialOf(row)
	p.given[t.Predicted]++
	if *row.Truncated {
		p.cutShort.add(t)
	}
	if row.Label == nil {
		return
	}
	label := *row.Label
	if p.byLabel[label] == nil {
		p.byLabel[label] = newCounter(byGoldLabel)
		p.confusions[label] = map[string]int64{}
	}
	p.all.add(t)
	p.byLabel[label].add(t)
	if t.Predicted != label {
		p.confusions[label][t.Predicted]++
	}
	p.slices.add(t, row.Kept)
	p.conflicts.add(t)
}

// suspectOneLabel is for rows without gold labels, where the model may be right.
func (a *analysis) suspectOneLabel(p *predictions) {
	given, rows := slices.Collect(maps.Keys(p.given)), sum(p.given)
	if len(given) != 1 || rows < tellingRows || p.run.Setting(catalog.MultiLabelSetting) != "" {
		return
	}
	c := a.doubt(oneLabelSubject, High)
	c.N = rows
	c.Headline = "The model gives every row the label " + quote(given[0])
	c.Evidence = fmt.Sprintf("All %s got it. If that is right, these rows show nothing of its other labels.", counted(rows, "row"))
	c.advise("Audit it on a file, MORE, that has rows of every label:", beside(a.again("audit").On("MORE"), "more"))
}

func (a *analysis) findOverall(p *predictions) {
	commonest := slices.MaxFunc(slices.Sorted(maps.Keys(p.byLabel)), func(x, y string) int { return cmp.Compare(p.byLabel[x].tried, p.byLabel[y].tried) })
	right := p.all.tried - p.all.wrong
	accuracy, guessing := float64(right)/float64(p.all.tried), float64(p.byLabel[commonest].tried)/float64(p.all.tried)
	low, high := metrics.Wilson(right, p.all.tried)
	a.verdict.Accuracy = fmt.Sprintf("Accuracy is %.1f%% (%s) on %s, against %.1f%% for always guessing %s.",
		100*accuracy, between(low, high), counted(p.all.tried, "row"), 100*guessing, quote(commonest))

	c := a.add(catalog.Predict, Accuracy, overallSubject, "")
	c.name = "accuracy that is no better than guessing"
	c.isNotable = true
	c.Headline = fmt.Sprintf("The model gets %s of rows wrong", percent(1-accuracy))
	g := grading{among: 1, most: Info}
	switch {
	case len(p.byLabel) == 1, p.all.tried < tellingRows:
	case accuracy <= guessing && p.all.tried >= enoughRows:
		g = grading{among: 1, least: High}
		c.Headline = "The model does no better than always guessing " + quote(commonest)
	case low <= guessing:
		g = grading{among: 1, least: Low, most: Low}
		c.Headline = "The model is not clearly better than always guessing " + quote(commonest)
	}
	c.count(p.all, g)
	// Its severity depends on all the rows, so no sample of them is replayed.
	c.counter = nil
	c.Evidence = a.verdict.Accuracy
	c.advise(a.retest("Check that the model is for this task, and that its labels are the data's."))
	if !IsFault(c.Finding) {
		c.advise("Hold later models, such as NEW, to this audit:", command("check", "NEW", "--baseline", here))
	}
}

// elsewhere is the share of the other rows that is wrong.
func (p *predictions) elsewhere(some *counter) share {
	return shareOf(p.all.wrong-some.wrong, p.all.tried-some.tried, 1)
}

func (a *analysis) findWeakLabels(p *predictions) {
	if len(p.byLabel) == 1 {
		a.tested("Accuracy on %s, which all have one label.", counted(p.all.tried, "row"))
		return
	}
	var all []*candidate
	for _, label := range slices.Sorted(maps.Keys(p.byLabel)) {
		rows := p.byLabel[label]
		c := a.add(catalog.Predict, Accuracy, "label", label)
		c.name = "the weak label " + quote(label)
		c.count(rows, grading{among: len(p.byLabel), usual: p.elsewhere(rows)})
		c.Headline = fmt.Sprintf("The model gets %s of the rows of %s wrong", percent(*c.Value), quote(label))
		c.Evidence = fmt.Sprintf("That is %d of %s (%s), against %s of the other rows.", rows.wrong, counted(rows.tried, "row"), between(*c.Low, *c.High), percent(c.grading.usual.value))
		if len(p.run.RealLabels()) > 2 && rows.wrong > 0 {
			c.Evidence += " It takes them for " + series(mostFirst(p.confusions[label]), 3) + "."
		}
		c.advise("Read its mistakes, then mend or add training rows that tell those labels apart. This writes them to a table:",
			beside(a.again("predict").With("--only-label="+label), "label"))
		all = append(all, c)
	}
	// Among many labels, the weakest few are worth knowing even where their rows are too few to prove much.
	const weakest = 3
	slices.SortStableFunc(all, func(x, y *candidate) int { return cmp.Compare(*y.Low, *x.Low) })
	for _, c := range all[:min(weakest, len(all)/weakest)] {
		c.isNotable = *c.Value > c.grading.usual.value
	}
	middle := p.all.tried / int64(len(all))
	g := grading{among: len(all), usual: p.elsewhere(new(counter))}
	a.tested("Accuracy on %s, and for each of %s. %s",
		counted(p.all.tried, "row"), counted(len(all), "label"), g.power(middle, "A label of average size would show with %s of its rows wrong."))
}

// mostFirst gives each label with its count.
func mostFirst(counts map[string]int64) (told []string) {
	labels := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(labels, func(x, y string) int { return cmp.Compare(counts[y], counts[x]) })
	for _, label := range labels {
		told = append(told, fmt.Sprintf("%s (%d)", quote(label), counts[label]))
	}
	return told
}

// IsPlainAccuracy reports whether a finding says no more than the verdict's sentence on accuracy.
func IsPlainAccuracy(f schemas.Finding) bool {
	return f.Key == keyOf(Accuracy, overallSubject, "") && !IsFault(f) && f.Status == nil
}
