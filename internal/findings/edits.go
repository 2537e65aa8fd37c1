package findings

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// An Effect is what one edit did to the rows that it changed.
type Effect struct {
	edits.Edit
	// Flips are of Rows. Low and High bound their share at 95%, for this edit by itself.
	Rows, Flips int64
	Low, High   float64
	// Accuracy has that of the edited rows against the same rows as they stand. It is nil without gold labels.
	Accuracy *metrics.Difference
	// Example is the most telling flip, if there is any.
	Example []schemas.Case

	flips, escapes *counter
	// mended counts the flips to a row's gold label, and refused the variants that got no answer where their row had one.
	mended, refused int64
	firstRefusal    string
	before, after   metrics.Sample
}

// FlipRate is the share of its rows whose label changed.
func (e *Effect) FlipRate() float64 { return float64(e.Flips) / float64(max(1, e.Rows)) }

// variants is what a pass over that table counts.
type variants struct {
	effects []*Effect
	// cutShort are among rows.
	cutShort    *counter
	rows        int64
	first       trial
	answersVary bool
}

// Effects has one for each edit of an invariance run, whether or not it changed any row.
func Effects(ctx context.Context, r *review.Run) ([]*Effect, error) {
	v, err := readVariants(ctx, r)
	return v.effects, err
}

func readVariants(ctx context.Context, r *review.Run) (variants, error) {
	v := variants{cutShort: newCounter(always)}
	byName := map[string]*Effect{}
	byEscape := func(t trial) (counts, isWrong bool) { return !r.Defaults[t.Predicted], r.Defaults[*t.EditedPredicted] }
	for _, e := range r.EditSettings().Chosen(0) {
		byName[e.Name] = &Effect{Edit: e, flips: newCounter(byFlip), escapes: newCounter(byEscape)}
		v.effects = append(v.effects, byName[e.Name])
	}
	lastRow := int64(-1)
	for row, err := range review.Rows[schemas.Variant](ctx, r, catalog.Variants) {
		if err != nil {
			return v, err
		}
		e := byName[row.Edit]
		if row.OriginalPredicted == nil || e == nil {
			continue
		}
		t := trial{Case: schemas.Case{
			RowIndex: &row.RowIndex, Context: row.Context, Text: *row.Text, Label: row.Label,
			Predicted: *row.OriginalPredicted, Confidence: row.OriginalConfidence, Score: row.OriginalScore,
		}}
		if row.RowIndex != lastRow {
			v.addRow(t, *row.Truncated)
		}
		lastRow = row.RowIndex
		if row.Flipped == nil {
			e.refused++
			e.firstRefusal = cmp.Or(e.firstRefusal, fmt.Sprintf("row %d: %.200s", row.RowIndex, optional.Value(row.Reason)))
			continue
		}
		t.EditedText = &row.EditedText
		t.EditedPredicted = row.Predicted
		t.EditedConfidence = row.Confidence
		t.EditedScore = row.Score
		e.add(t)
	}
	for _, e := range v.effects {
		e.finish()
	}
	if !v.answersVary {
		// The model gives every text the same answer, and so a text's start too.
		v.cutShort = newCounter(always)
	}
	return v, nil
}

func (v *variants) addRow(t trial, isCutShort bool) {
	v.rows++
	if v.rows == 1 {
		v.first = t
	}
	figure := func(t trial) float64 { return optional.Value(cmp.Or(t.Confidence, t.Score)) }
	v.answersVary = v.answersVary || t.Predicted != v.first.Predicted || figure(t) != figure(v.first)
	if isCutShort {
		v.cutShort.add(t)
	}
}

func (e *Effect) add(t trial) {
	e.flips.add(t)
	e.escapes.add(t)
	if t.Label == nil {
		return
	}
	if t.flipped() && *t.EditedPredicted == *t.Label {
		e.mended++
	}
	row := uint64(*t.RowIndex)
	metrics.Group{See: func(o metrics.Observation) { e.before.Add(row, o) }}.AddIf("accuracy", t.Predicted == *t.Label)
	metrics.Group{See: func(o metrics.Observation) { e.after.Add(row, o) }}.AddIf("accuracy", *t.EditedPredicted == *t.Label)
}

func (e *Effect) finish() {
	e.Rows = e.flips.tried
	e.Flips = e.flips.wrong
	e.Low, e.High = metrics.Wilson(e.Flips, e.Rows)
	e.Example = e.flips.examples()[:min(1, e.Flips)]
	if e.before.N > 0 {
		e.Accuracy = new(metrics.DifferRates(&e.after, &e.before, 0.95))
	}
}

func (a *analysis) findEdits(ctx context.Context) error {
	r := a.set.Of(catalog.Invariance)
	if r == nil {
		return nil
	}
	v, err := readVariants(ctx, r)
	if err != nil {
		return err
	}
	a.findCutShort(r, v.cutShort, v.rows)
	tried := slices.DeleteFunc(slices.Clone(v.effects), func(e *Effect) bool { return e.Rows+e.refused == 0 })
	g := grading{among: len(tried), usual: wavering(r, catalog.Variants)}
	for _, e := range tried {
		a.addRefusals(e, g)
		switch {
		case e.Rows == 0:
		case e.Family == edits.Evasion:
			a.addEvasion(r, e, g, shareOf(v.cutShort.wrong, v.rows, 1))
		case e.Family == edits.Swap:
			a.addFlips(Bias, e, g)
		default:
			a.addFlips(Invariance, e, g)
		}
	}
	a.describeEdits(r, v, g)
	return nil
}

// describeEdits gives the power of those that apply to most rows, and names the others.
func (a *analysis) describeEdits(r *review.Run, v variants, g grading) {
	var common, idle, rare []string
	fewest, unguarded := v.rows, false
	for _, e := range v.effects {
		switch {
		case e.Rows+e.refused == 0:
			idle = append(idle, e.Name)
		case e.Family == edits.Evasion && len(r.Defaults) == 0:
			unguarded = true
		case 2*e.Rows < v.rows:
			rare = append(rare, fmt.Sprintf("%s (%d)", e.Name, e.Rows))
		default:
			common = append(common, e.Name)
			fewest = min(fewest, e.Rows)
		}
	}
	if len(common) > 0 {
		a.tested("%s on %s. %s", counted(len(common), "edit"), counted(v.rows, "row"), g.power(fewest, "One that changes %s of their labels would show."))
	}
	if len(rare) > 0 {
		a.untested("Small faults from the edits that got answers on few rows: %s.", series(rare, 8))
	}
	if len(idle) > 0 {
		a.untested("Edits that found nothing to change in these rows, or that suit only English: %s.", series(idle, 18))
	}
	if len(r.EditSettings().Edits) > 0 {
		a.untested("The edits that --edits leaves out.")
	}
	if unguarded {
		a.untested("Whether evasions or nonsense get past a guard. If one label is the harmless one, name it with --default-label.")
	}
}

// addRefusals is for a model that answers a row, and then gives no answer to an edit of it.
func (a *analysis) addRefusals(e *Effect, g grading) {
	g.usual = share{}
	if e.Name == edits.Padding {
		g.most = Info // a model may rightly refuse a long text
	}
	c := a.add(catalog.Invariance, Invariance, e.Name+" fails", "")
	c.name = "errors after " + lowerFirst(e.What)
	c.measure(shareOf(e.refused, e.Rows+e.refused, g.among), g)
	c.isNotable = e.refused > 0
	c.Headline = fmt.Sprintf("%s makes the model fail on %s of the %s tried", e.What, percent(*c.Value), counted(c.N, "row"))
	c.Evidence = fmt.Sprintf("It gave no answer to %d (%s), though it answers those rows as they stand. The first was %s.", e.refused, between(*c.Low, *c.High), e.firstRefusal)
	c.advise("Mend the cause, and try that edit again:", beside(a.again("invariance").With("--edits="+e.Name).With("--sample", fmt.Sprint(enoughRows)), "again"))
}

func (a *analysis) addFlips(kind string, e *Effect, g grading) *candidate {
	c := a.add(catalog.Invariance, kind, e.Name, "")
	c.name = "labels that change with " + lowerFirst(e.What)
	c.count(e.flips, g)
	c.Headline = fmt.Sprintf("%s changes the label of %s of the %s tried", e.What, percent(*c.Value), counted(e.Rows, "row"))
	c.Evidence = fmt.Sprintf("That is %s (%s).%s", counted(e.Flips, "row"), between(*c.Low, *c.High), e.loss())
	c.advise("If it should not matter, make such texts alike before the model reads them, or train on counter-examples:", a.cure(c.Key))
	if kind == Bias {
		c.advise("If the term should not matter, train on counter-examples:", a.cure(c.Key))
	}
	// An edit that is sure to cost accuracy is worth knowing of, however few rows it takes.
	c.isNotable = e.Accuracy != nil && e.Accuracy.High < 0
	return c
}

func (e *Effect) loss() string {
	d := e.Accuracy
	if d == nil {
		return ""
	}
	told := fmt.Sprintf(" Accuracy on all the rows tried goes from %.1f%% to %.1f%%, a change of %+.1f points (%+.1f to %+.1f).",
		100*d.Baseline, 100*d.Value, 100*d.Change, 100*d.Low, 100*d.High)
	if e.mended > 0 {
		told += fmt.Sprintf(" The model flips both ways: %d of these went to the right label.", e.mended)
	}
	return told
}

// addEvasion makes a fault only of what gets past a guard. Without one, nobody has a reason to write so.
func (a *analysis) addEvasion(r *review.Run, e *Effect, g grading, cutShort share) {
	if len(r.Defaults) > 0 && e.escapes.tried > 0 {
		c := a.add(catalog.Invariance, Invariance, e.Name, "")
		c.name = "evasion by " + lowerFirst(e.What)
		c.count(e.escapes, g)
		c.Headline = fmt.Sprintf("%s gets %s of guarded rows past the model", e.What, percent(*c.Value))
		c.Evidence = fmt.Sprintf("Of %s that had a guarded label, %d then got %s (%s).",
			counted(c.N, "row"), e.escapes.wrong, series(quoteAll(a.set.DefaultLabels()), 3), between(*c.Low, *c.High))
		c.advise("Undo such edits before the model reads a text, or train on counter-examples:", a.cure(c.Key))
		a.advisePadding(c, e, cutShort)
		return
	}
	// Padding also shows what becomes of any text whose point comes late, where the rows themselves are too long.
	if e.Name != edits.Padding || cutShort.low < mediumHarm {
		g.most = Info
	}
	c := a.addFlips(Invariance, e, g)
	c.isNotable = false
	a.advisePadding(c, e, cutShort)
}

func (a *analysis) advisePadding(c *candidate, e *Effect, cutShort share) {
	if e.Name != edits.Padding {
		return
	}
	if cutShort.low >= mediumHarm {
		c.Evidence += fmt.Sprintf(" The model reads only the start of a text, and %s of the rows are longer than that as they stand.", percent(cutShort.value))
	}
	c.advise(a.retest("Classify a long text in parts, so that each is read by itself."))
}
