package findings

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// A fault of the data makes figures doubtful, and need not make any row wrong. So it is never high.
var ofData = grading{among: 1, most: Medium}

const (
	cutShortSubject = "cut short"
	overlapSubject  = "shared with training"
	overlapName     = "rows that the training set also has"
)

// always is for a counter that is given only the rows that a finding is about.
func always(trial) (counts, isWrong bool) { return true, true }

// addData enters a finding about some of so many rows.
func (a *analysis) addData(job *catalog.Kind, subject string, some *counter, rows int64) *candidate {
	c := a.add(job, Data, subject, "")
	c.measure(shareOf(some.wrong, rows, 1), ofData)
	c.Examples = some.examples()
	c.isNotable = some.wrong > 0
	return c
}

// findCutShort takes invariance's count where predict found none, since only that can tell of a model that does not say what it reads.
func (a *analysis) findCutShort(r *review.Run, cut *counter, rows int64) {
	if at := slices.IndexFunc(a.candidates, func(c *candidate) bool { return c.Key == keyOf(Data, cutShortSubject, "") }); at >= 0 {
		if a.candidates[at].isNotable {
			return
		}
		a.candidates = slices.Delete(a.candidates, at, at+1)
	}
	c := a.addData(r.Kind, cutShortSubject, cut, rows)
	c.name = "rows that are cut short"
	c.Headline = fmt.Sprintf("The model reads only the start of %s of rows", percent(*c.Value))
	c.Evidence = fmt.Sprintf("It left out the end of %d of %s (%s).", cut.wrong, counted(rows, "row"), between(*c.Low, *c.High))
	if r.Kind == catalog.Invariance && a.set.Of(catalog.Predict) != nil {
		// A bag of words that knows none of those words gives the same answer too, now and then.
		c.isNotable = IsFault(c.Finding)
		c.Evidence += " It does not say so itself: its answer was the very same without a row's last quarter."
	}
	c.advise(a.retest("Let it read more of each text, or classify a long one in parts."))
}

// conflicts finds the rows whose text has several gold labels.
type conflicts struct {
	byText map[uint64]*sameText
	// later are the rows that differ from the first with their text.
	later *counter
}

type sameText struct {
	firstLabel string
	rows       int64
	differs    bool
}

func newConflicts() conflicts { return conflicts{map[uint64]*sameText{}, newCounter(always)} }

func (c conflicts) add(t trial) {
	key := seed.Hash(0, optional.Value(t.Context), t.Text)
	if c.byText[key] == nil {
		c.byText[key] = &sameText{firstLabel: *t.Label}
	}
	same := c.byText[key]
	same.rows++
	if *t.Label != same.firstLabel {
		same.differs = true
		c.later.add(t)
	}
}

func (a *analysis) findConflicts(p *predictions) {
	var texts int
	some := *p.conflicts.later
	some.wrong = 0
	for _, same := range p.conflicts.byText {
		if same.differs {
			texts++
			some.wrong += same.rows
		}
	}
	c := a.addData(catalog.Predict, "conflicting labels", &some, p.all.tried)
	c.name = "equal texts with different labels"
	c.Headline = fmt.Sprintf("%s have a text that is also under another gold label", counted(some.wrong, "row"))
	c.Evidence = fmt.Sprintf("They are %s of %s, and hold %s. No model can get them all right.", percent(*c.Value), counted(p.all.tried, "row"), counted(texts, "different text"))
	c.advise("Give each such text one label. This writes every row, to be grouped by text:",
		beside(a.again("predict").Without("sample", "cover-labels"), "rows"))
}

// findOverlap reads the training set once, and holds only the audited rows' keys.
func (a *analysis) findOverlap(ctx context.Context, training iter.Seq2[schemas.Row, error]) error {
	r := a.set.Of(catalog.Predict)
	if r == nil {
		return nil
	}
	if training == nil {
		a.untested("Whether the training set has these rows too, which would flatter the accuracy. Give it with --train.")
		return nil
	}
	audited := review.Rows[schemas.Prediction](ctx, r, catalog.Predictions)
	alike, equal := map[uint64]bool{}, map[uint64]bool{}
	for row, err := range audited {
		if err != nil {
			return err
		}
		alike[words.RowKey(optional.Value(row.Context), optional.Value(row.Text))] = false
	}
	for row, err := range training {
		if err != nil {
			return err
		}
		key := words.RowKey(row.Context, row.Text)
		if _, isAudited := alike[key]; isAudited {
			alike[key] = true
			equal[seed.Hash(0, row.Context, row.Text)] = true
		}
	}
	shared, others := newCounter(always), newCounter(byGoldLabel)
	var exactly int
	for row, err := range audited {
		switch {
		case err != nil:
			return err
		case row.Predicted == nil:
		case !alike[words.RowKey(optional.Value(row.Context), *row.Text)]:
			others.add(trialOf(row))
		case equal[seed.Hash(0, optional.Value(row.Context), *row.Text)]:
			exactly++
			fallthrough
		default:
			shared.add(trialOf(row))
		}
	}
	a.tellOverlap(r, shared, others, exactly)
	return nil
}

func (a *analysis) tellOverlap(r *review.Run, shared, others *counter, exactly int) {
	rows := r.Count("rows_ok")
	a.tested("Whether the training set has any of the %s.", counted(rows, "row"))
	c := a.addData(catalog.Predict, overlapSubject, shared, rows)
	c.name = overlapName
	c.Headline = fmt.Sprintf("The training set also has %d of the %s", shared.wrong, counted(rows, "audited row"))
	c.Evidence = fmt.Sprintf("That is %s, if case, spacing and punctuation are ignored. %d are the very same.", percent(*c.Value), exactly)
	if others.tried > 0 && shared.wrong > 0 {
		c.Evidence += fmt.Sprintf(" Accuracy on the other rows is %.1f%%.", 100*(1-float64(others.wrong)/float64(others.tried)))
	}
	c.advise("This writes the training set without them, and with counter-examples to any other finding:", a.augment())
}

// recallOverlap takes from an audit's stored findings the one that no table of its runs shows.
func (a *analysis) recallOverlap(ctx context.Context) error {
	r, audit := a.set.Of(catalog.Predict), a.set[0].Audit
	if r == nil || !audit.HasFindings() || audit.Train == "" {
		return nil
	}
	stored, err := audit.ReadFindings(ctx)
	if err != nil {
		return err
	}
	c := a.addData(catalog.Predict, overlapSubject, newCounter(always), r.Count("rows_ok"))
	c.name = overlapName
	for _, f := range stored {
		if f.Key == c.Key && f.Value != nil {
			c.Finding = f
			c.isNotable = true
			c.measure(shareOf(int64(math.Round(*f.Value*float64(f.N))), f.N, 1), ofData)
		}
	}
	return nil
}
