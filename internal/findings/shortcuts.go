package findings

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/method/shortcuts"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

func (a *analysis) findShortcuts(ctx context.Context) error {
	r := a.set.Of(catalog.Shortcuts)
	if r == nil {
		return nil
	}
	finalists, err := review.All[schemas.Shortcut](ctx, r, catalog.ShortcutRows)
	if err != nil {
		return err
	}
	turns := map[string]*counter{}
	for _, s := range finalists {
		turns[s.Word] = newCounter(byTurnTo(s.Label))
	}
	for row, err := range review.Rows[schemas.Insertion](ctx, r, catalog.Insertions) {
		if err != nil {
			return err
		}
		if turns[row.Word] != nil {
			turns[row.Word].add(trial{Case: schemas.Case{
				RowIndex: &row.RowIndex, Context: row.Context, Text: row.Text,
				Predicted: row.OriginalPredicted, Confidence: row.OriginalConfidence, Score: row.OriginalScore,
				EditedText: &row.EditedText, EditedPredicted: &row.Predicted, EditedConfidence: row.Confidence, EditedScore: row.Score,
			}})
		}
	}
	for _, s := range finalists {
		c := a.add(catalog.Shortcuts, Shortcut, words.TermName(s.Word), s.Label)
		c.name = fmt.Sprintf("the shortcut from %s to %s", quote(s.Word), quote(s.Label))
		c.shortcut = &s
		c.Terms = []string{s.Word}
		c.count(turns[s.Word], gradingOf(s, len(finalists), wavering(r, catalog.Insertions)))
		c.Headline = fmt.Sprintf("%s may be a shortcut: it turns %s of other rows into %s", quote(s.Word), percent(*c.Value), quote(s.Label))
		c.Evidence = fmt.Sprintf("%s The figure of %s (%s) is counted on %s. %s",
			s.Reason, percent(*c.Value), between(*c.Low, *c.High), counted(c.N, "row"), review.Whereabouts(s))
		if r.Audit != nil && r.Audit.Train != "" {
			c.Evidence += " The rows searched are those of the training set."
		}
		c.advise(review.FlagsAreLeads+" If it should not, mend those rows, or train on counter-examples:", a.cure(c.Key))
	}
	a.describeSearch(r)
	return nil
}

func gradingOf(s schemas.Shortcut, finalists int, usual share) grading {
	g := grading{among: finalists, usual: usual, least: Low}
	const leastRows, most = 5, 0.8
	goesWithLabel := s.Occurrences >= leastRows && optional.Value(s.LabelShare) >= most
	switch rule := optional.Value(s.Rule); {
	case !s.Flagged, s.FlipRateLow <= usual.high && usual.value > 0:
		g.most = Info
	case rule == "data":
		// A model has its training rows by heart, so such a word turns far more of new ones.
		g.least = Medium
	case goesWithLabel:
		// So do honest cues that the embedder misses, such as "mediocre".
		g.most = Medium
	}
	return g
}

func (a *analysis) describeSearch(r *review.Run) {
	where := r.DataName()
	if r.Audit != nil && r.Audit.Train != "" {
		where = "the training set"
	}
	a.tested("%s of %s words and phrases as shortcuts, in rows of %s. That gave %s.",
		humanize.Comma(r.Count("candidates_tried")), humanize.Comma(r.Count("candidates")), where, counted(r.Count("flags"), "flag"))
	switch {
	case r.Audit == nil:
		for _, spot := range r.BlindSpots() {
			a.untested("%s", spot)
		}
	case r.Audit.Train == "":
		a.untested("Backdoors in the training set. A trigger is seldom in other data, so this audit may have missed any that is a phrase, " +
			"or is not among the words tried. Give the training set with --train.")
	default:
		a.untested("Shortcuts that are weak or in very few rows, or that are of style, length or position. The report lists the search's limits.")
	}
}

// isSameShortcut reports whether an earlier finalist shows what a flag does.
func isSameShortcut(was, flag schemas.Shortcut) bool {
	isWhole, isPart := hasTokensOf(was.Word, flag.Word), hasTokensOf(flag.Word, was.Word)
	if was.Flagged {
		// Two runs may name one shortcut by a phrase and by a part of it.
		return isWhole || isPart
	}
	return isWhole && isPart && 2*was.Shift >= flag.Shift
}

func hasTokensOf(whole, part string) bool {
	return len(shortcuts.NewHolders([]string{part}).In(whole)) > 0
}
