package shortcuts

import (
	"cmp"
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// A Result is what a search found.
type Result struct {
	// Shortcuts have the most suspect first, and Insertions are in the order of the rows.
	Shortcuts  []schemas.Shortcut
	Insertions []schemas.Insertion
	Coverage   schemas.Coverage
}

// Rank judges the finalists, after the last round.
func Rank(l *Ledger) Result {
	gold := l.goldOf()
	var verdicts []*verdict
	for _, a := range l.Arms {
		if a.Tried > 0 {
			verdicts = append(verdicts, l.judge(a, gold))
		}
	}
	byScore := func(a, b *verdict) int { return cmp.Compare(b.score(), a.score()) }
	slices.SortStableFunc(verdicts, byScore)
	l.markVariants(verdicts)
	slices.SortStableFunc(verdicts, byScore)

	result := Result{Coverage: l.Coverage}
	flagged := map[int]bool{}
	for _, v := range verdicts {
		row := l.shortcutOf(v)
		flagged[v.Term] = row.Flagged
		if !v.HasMeaning && v.variantOf == nil && v.flips().low() >= 0.4 {
			result.Coverage.Unjudged = append(result.Coverage.Unjudged, row.Word)
		}
		result.Shortcuts = append(result.Shortcuts, row)
	}
	for _, p := range l.Confirming {
		for _, e := range p.Edits {
			if p.counts(e) {
				a := l.Arms[e.Arms[0]]
				result.Insertions = append(result.Insertions, l.insertionOf(p, e, flagged[a.Term]))
			}
		}
	}
	slices.SortStableFunc(result.Insertions, func(a, b schemas.Insertion) int {
		return cmp.Or(cmp.Compare(a.RowIndex, b.RowIndex), cmp.Compare(a.Word, b.Word))
	})
	return result
}

// markVariants leaves one finalist for each thing that the model has learned, as a phrase is one with its words.
func (l *Ledger) markVariants(ranked []*verdict) {
	for i, v := range ranked {
		for _, higher := range ranked[:i] {
			if higher.variantOf == nil && l.overlap(higher.Arm, v.Arm) {
				v.variantOf = higher
				v.rule = noRule
				break
			}
		}
	}
}

// overlap reports whether two arms push one way and share a token, and one holds the other or they share half their rows.
func (l *Ledger) overlap(a, b Arm) bool {
	ours, theirs := l.term(a).keys(), l.term(b).keys()
	shorter := min(len(ours), len(theirs))
	shared := slices.DeleteFunc(ours, func(key uint64) bool { return !slices.Contains(theirs, key) })
	if a.Label != b.Label || len(shared) == 0 {
		return false
	}
	sharedRows := slices.DeleteFunc(slices.Clone(a.Holders), func(row int) bool { return !b.isIn(row) })
	return len(shared) >= shorter || 2*len(sharedRows) > min(len(a.Holders), len(b.Holders))
}

func (l *Ledger) shortcutOf(v *verdict) schemas.Shortcut {
	t := l.term(v.Arm)
	row := schemas.Shortcut{
		Word: t.Text, Label: l.Labels[v.Label], Form: string(t.Form), Origin: t.origin(),
		Flagged: v.rule != noRule, Rule: optional.OrNull(string(v.rule)), Score: v.score(), Reason: l.explain(v),
		FlipRate: v.flips().share(), FlipRateLow: v.flips().low(), FlipRateHigh: v.flips().high(),
		Flips: v.Flips, RowsTried: v.Tried, Shift: v.Shift,
		Occurrences: t.Rows, FoundIn: l.foundIn(v.Arm), Calls: l.Calls[v.Term],
	}
	if strength := l.strength(v.Arm); !math.IsInf(strength, 0) {
		row.Strength = new(strength)
	}
	if v.HasMeaning {
		row.Meaning = new(v.Meaning)
	}
	if v.labelled.rows > 0 {
		row.LabelShare = new(v.labelled.share())
	}
	if v.holding.rows > 0 {
		row.ErrorRate = new(v.holding.share())
	}
	if v.variantOf != nil {
		row.VariantOf = new(l.term(v.variantOf.Arm).Text)
	}
	return row
}

func (c Candidate) origin() string {
	switch {
	case c.Listed:
		return "words"
	case c.Rows > 0:
		return "input"
	}
	return "vocabulary"
}

func (l *Ledger) insertionOf(p Pass, e Edit, flagged bool) schemas.Insertion {
	row := schemas.Insertion{
		Word: l.term(l.Arms[e.Arms[0]]).Text, Towards: l.Labels[e.Label], Flagged: flagged,
		Source: l.Rows[p.Row].Source, Text: p.Text, Context: optional.OrNull(p.Context),
		EditedText: e.appliedTo(p.Text), StartByte: int64(e.At),
		OriginalPredicted: l.Labels[p.Original.Label], Predicted: l.Labels[e.Answer.Label], Flipped: e.Answer.Label != p.Original.Label,
	}
	if e.Words[0] == ' ' {
		row.StartByte++
	}
	row.OriginalConfidence, row.OriginalScore = p.Original.figures()
	row.Confidence, row.Score = e.Answer.figures()
	return row
}

func (a Answer) figures() (confidence, score *float64) {
	switch {
	case a.IsScouted:
		return nil, nil
	case a.IsScore:
		return nil, &a.Figure
	}
	return &a.Figure, nil
}

// foundIn has the first few rows that hold an arm, and then the others that the sample has.
func (l *Ledger) foundIn(a Arm) []int64 {
	const most = 1000
	rows := slices.Clone(l.term(a).First)
	for _, row := range a.Holders {
		rows = append(rows, l.Rows[row].RowIndex)
	}
	slices.Sort(rows)
	rows = slices.Compact(rows)
	return rows[:min(len(rows), most)]
}
