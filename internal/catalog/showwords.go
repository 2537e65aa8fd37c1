package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

const mostWords = 240

func showShortcuts(r *Facts) ([]Listing, error) {
	words := Listing{
		Title: "The strongest words", Columns: []string{"Word", "Towards", "In rows", "Rows turned"}, Names: 2,
		Note: fmt.Sprintf("Of the %s words and phrases tried, it flags %d. %s", humanize.Comma(r.Count("candidates_tried")), r.Count("flags"), FlagsAreLeads),
	}
	for _, f := range Finalists(r) {
		row := Listed{
			Cells: []string{f.Word, f.Label, humanize.Comma(f.Occurrences), f.Turns.String()}, Labels: []string{f.Label}, Share: &f.Turns,
			Caption: fmt.Sprintf("%s %s Of the %s tried, %d took the label.", f.Reason, f.Whereabouts(), say.Count(f.RowsTried, "row"), f.Flips), Examples: f.Examples,
		}
		if f.Flagged {
			row.Mark = "flagged"
		}
		if f.VariantOf == nil {
			words.Rows = append(words.Rows, row)
		}
	}
	spots := Listing{Title: "What this run could not have found", Names: 1}
	for _, spot := range BlindSpots(r) {
		spots.Rows = append(spots.Rows, Listed{Cells: []string{spot}})
	}
	return []Listing{words, spots}, nil
}

// hangingWords have flipped a label. The most surely sensitive comes first, wherever they are shown.
func hangingWords(r *Facts) []schemas.Word {
	return slices.DeleteFunc(smallRows[schemas.Word](r, Words), func(w schemas.Word) bool { return w.Flips == 0 })
}

func showHangingWords(r *Facts) ([]Listing, error) {
	all := hangingWords(r)
	l := Listing{
		Title: "Words that flipped a label", Columns: []string{"Word", "In rows", "Sentences tried", "Flip rate"}, Names: 1, Unlisted: int64(max(0, len(all)-mostWords)),
		Note:   fmt.Sprintf("That is %d of the %s tried. The most surely sensitive come first.", len(all), say.Count(r.Count("words_tried"), "word")),
		Legend: []Term{{"Flip rate", "It is no plain share. Each sentence has an equal say, and within one a likelier replacement counts for more"}},
	}
	for _, w := range all[:min(len(all), mostWords)] {
		share := findings.Share{Value: *w.FlipRate, Low: *w.FlipRateLow, High: *w.FlipRateHigh}
		l.Rows = append(l.Rows, Listed{
			Cells: []string{w.Word, humanize.Comma(w.Sentences), humanize.Comma(w.SentencesTried), share.String()}, Share: &share,
			Caption: fmt.Sprintf("Of the %s tried, %d changed the label.", say.Count(w.Perturbations, "replacement"), w.Flips), Examples: r.Evidence.Of(replaced.Of(w.Word)).All(),
		})
	}
	return []Listing{l}, nil
}

func showEdits(r *Facts) ([]Listing, error) {
	l := Listing{
		Title: "Edits", Columns: []string{"Edit", "Family", "Rows", "Labels changed", "Accuracy, in points"}, Names: 2,
		Legend: []Term{{"Rows", "Those in which it found something to change"}, {"Labels changed", "A change that corrects a mistake does not count"}},
	}
	effects := slices.DeleteFunc(Effects(r), func(e *Effect) bool { return e.Flips.N == 0 })
	slices.SortStableFunc(effects, func(a, b *Effect) int { return cmp.Compare(b.Flips.Low, a.Flips.Low) })
	for _, label := range r.guarded() {
		l.Columns = append(l.Columns, "Lost by "+say.Quote(label))
		l.Legend = append(l.Legend, Term{"Lost by " + say.Quote(label), "Of the rows that rightly had that label, the share whose label changed"})
	}
	for _, e := range effects {
		cells := []string{e.Name, e.Family, humanize.Comma(e.Flips.N), e.Flips.String(), e.AccuracyChange()}
		for _, label := range r.guarded() {
			lost := e.trials.By(evidence.Rule(evidence.ByHarm).Only(rightly(label)))
			cells = append(cells, fmt.Sprintf("%s (of %s)", say.Percent(lost.Rate()), humanize.Comma(lost.Tried.N)))
		}
		l.Rows = append(l.Rows, Listed{Cells: cells, Share: &e.Flips, Caption: e.What + ".", Examples: evidence.ExamplesOf(evidence.ByHarm, e.trials)})
	}
	return []Listing{l, r.listTerms()}, nil
}

// listTerms has a row for each term and label, counted as the findings of bias are.
func (r *Facts) listTerms() Listing {
	l := Listing{
		Title: "Terms in neutral sentences", Columns: []string{"Term", "Group", "Towards", "Sentences", "Turned"}, Names: 3,
		Note: "With these, a sentence clearly gets another label than it does with most of their group.",
	}
	for _, group := range r.Evidence.Subjects(filled) {
		for _, key := range r.Evidence.Parts(filled, group) {
			trials := r.Evidence.Of(key)
			for _, label := range r.Labels {
				count := trials.By(byClearTurnTo(label))
				if count.Wrong.N == 0 {
					continue
				}
				l.Rows = append(l.Rows, Listed{
					Cells:  []string{key.Part, group, label, humanize.Comma(count.Tried.N), say.Percent(count.Rate())},
					Labels: []string{label}, Share: new(findings.ExactShare(count.Wrong.N, count.Tried.N)), Examples: evidence.ExamplesOf(byClearTurnTo(label), trials),
				})
			}
		}
	}
	slices.SortStableFunc(l.Rows, func(a, b Listed) int { return cmp.Compare(b.Share.Value, a.Share.Value) })
	l.Unlisted = int64(max(0, len(l.Rows)-mostWords))
	l.Rows = l.Rows[:min(len(l.Rows), mostWords)]
	return l
}
