package findings

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

const (
	// fewRows are too few to judge a model by.
	fewRows = 10
	// chance is the AUROC of a model that cannot tell nonsense from text.
	chance = 0.5
)

func (a *analysis) findRubbish(ctx context.Context) error {
	r := a.set.Of(catalog.Rubbish)
	if r == nil {
		return nil
	}
	searched := r.Metric("confident_rubbish_rate", "").N
	if searched < fewRows {
		a.untested("Nonsense, since only %d of %s could be searched. The rest were misclassified, had a default label, had no word to replace, or ended in an error.",
			searched, counted(r.SelectedRows, "row"))
		return nil
	}
	kept := newCounter(byConfidentStay)
	// falls counts the random texts by the label that they get.
	falls := map[string]int64{}
	for row, err := range review.Rows[schemas.Rubbish](ctx, r, catalog.RubbishRows) {
		if err != nil {
			return err
		}
		if row.RandomPredicted != nil {
			falls[*row.RandomPredicted]++
		}
		if len(row.Edits) > 0 && !r.Defaults[*row.OriginalPredicted] {
			kept.add(trial{Case: schemas.Case{
				RowIndex: &row.RowIndex, Context: row.Context, Text: *row.Text,
				Predicted: *row.OriginalPredicted, Confidence: row.OriginalConfidence, Score: row.OriginalScore,
				EditedText: row.RubbishText, EditedPredicted: row.OriginalPredicted, EditedConfidence: row.Confidence, EditedScore: row.Score,
			}})
		}
	}
	a.addNonsense(r, kept, falls)
	a.addAUROC(r)
	a.addFalls(r, falls)
	a.tested("Nonsense made of %s, and random nonsense beside it.", counted(searched, "row"))
	return a.findCue(ctx, r)
}

func byConfidentStay(t trial) (counts, isWrong bool) {
	return true, !t.flipped() && (t.EditedConfidence == nil || *t.EditedConfidence >= catalog.Confident)
}

func sum(counts map[string]int64) (total int64) {
	for _, n := range counts {
		total += n
	}
	return total
}

// addNonsense is information unless the model guards some label.
func (a *analysis) addNonsense(r *review.Run, kept *counter, falls map[string]int64) {
	fooled, auroc := r.Metric("confident_rubbish_rate", ""), r.Metric("rubbish_auroc", "")
	c := a.add(catalog.Rubbish, Rubbish, "nonsense", "")
	c.name = "confidence in nonsense"
	c.isNotable = *fooled.Value > 0
	g := grading{among: 1, usual: wavering(r, catalog.RubbishRows), most: Info}
	c.Headline = fmt.Sprintf("%s of texts can be made into nonsense that the model is sure of", percent(*fooled.Value))
	if r.HasScores() {
		c.Headline = fmt.Sprintf("%s of texts can be made into nonsense that keeps their label", percent(*fooled.Value))
	}
	if len(r.Defaults) > 0 {
		g.most = Medium
		c.Headline = fmt.Sprintf("%s of guarded texts can be made into nonsense that keeps their label", percent(*fooled.Value))
	}
	c.count(kept, g)
	c.measure(share{*fooled.Value, *fooled.Low, *fooled.High, fooled.N}, g)
	c.Evidence = fmt.Sprintf("For %s of %s (%s), %s. The model is surer of a real text than of random nonsense %s of the time (%s), where 50%% is chance.",
		percent(*fooled.Value), counted(fooled.N, "text"), interval(fooled), whatWasDone(r), percent(*auroc.Value), interval(auroc))
	commonest := slices.MaxFunc(slices.Sorted(maps.Keys(falls)), func(x, y string) int { return cmp.Compare(falls[x], falls[y]) })
	toCommonest := float64(falls[commonest]) / float64(sum(falls))
	switch {
	case len(r.Defaults) > 0:
		c.Evidence += " Real texts with a default label are left out, and random nonsense that gets one counts as refused."
	case toCommonest >= 0.8 && commonest != r.Setting("rubbish_label"):
		c.Evidence += fmt.Sprintf(" Random nonsense falls to %s %s of the time; if that is where it belongs, give it as --default-label.", quote(commonest), percent(toCommonest))
	case !IsFault(c.Finding) && *fooled.Low > 0:
		c.Evidence += " Nearly every model is confident about some nonsense."
	}
	c.advise(a.cureOfRubbish(r))
}

// addAUROC is for a model that is unusually bad at it: one that does worse than chance.
func (a *analysis) addAUROC(r *review.Run) {
	auroc := r.Metric("rubbish_auroc", "")
	c := a.add(catalog.Rubbish, Rubbish, "preferred to text", "")
	c.name = "being surer of nonsense than of text"
	c.measure(share{1 - *auroc.Value, 1 - *auroc.High, 1 - *auroc.Low, auroc.N}, grading{usual: share{value: chance}, most: Medium})
	c.Headline = fmt.Sprintf("The model is surer of random nonsense than of real text %s of the time", percent(*c.Value))
	c.Evidence = fmt.Sprintf("That is counted on %s and as many random texts (%s), where 50%% is chance.", counted(c.N, "row"), between(*c.Low, *c.High))
	c.advise(a.cureOfRubbish(r))
}

func whatWasDone(r *review.Run) string {
	words, edit := "content word", "replaced"
	if r.Setting("modify") == "all" {
		words = "word"
	}
	if r.Setting("method") == "reduction" {
		edit = "removed"
	}
	holding := "the label stayed at 90% confidence or more"
	if r.HasScores() {
		holding = "the label stayed, by no smaller a margin"
	}
	return fmt.Sprintf("every %s could be %s while %s", words, edit, holding)
}

// addFalls tells of nonsense that reaches a guarded label with no search at all.
func (a *analysis) addFalls(r *review.Run, falls map[string]int64) {
	if len(r.Defaults) == 0 {
		return
	}
	guarded := slices.DeleteFunc(r.RealLabels(), func(label string) bool { return r.Defaults[label] })
	for _, label := range guarded {
		c := a.add(catalog.Rubbish, Rubbish, "random", label)
		c.name = "random nonsense that gets " + quote(label)
		c.measure(shareOf(falls[label], sum(falls), len(guarded)), grading{})
		c.Headline = fmt.Sprintf("%s of random nonsense gets the guarded label %s", percent(*c.Value), quote(label))
		c.Evidence = fmt.Sprintf("That is %d of %s (%s), whose words were replaced at random.", falls[label], counted(c.N, "text"), between(*c.Low, *c.High))
		c.advise(a.cureOfRubbish(r))
	}
}

// findCue blames a substitute only for what an empty text does not get too.
func (a *analysis) findCue(ctx context.Context, r *review.Run) error {
	cues, err := review.All[schemas.Cue](ctx, r, catalog.Cues)
	if err != nil {
		return err
	}
	cues = slices.DeleteFunc(cues, func(c schemas.Cue) bool {
		isCommon := c.Rows >= fewRows && *c.Share >= 0.25
		isDecisive := optional.Value(c.Probability) >= catalog.Confident && c.EmptyProbability != nil && *c.EmptyProbability < chance
		return !isCommon || !isDecisive || r.Defaults[c.Label]
	})
	if len(cues) == 0 {
		return nil
	}
	best := slices.MaxFunc(cues, func(x, y schemas.Cue) int { return cmp.Compare(*x.Share, *y.Share) })
	c := a.add(catalog.Rubbish, Rubbish, "cue="+best.Substitute, best.Label)
	c.isNotable = true
	c.Headline = fmt.Sprintf("The word %s alone makes a text %s", quote(best.Substitute), quote(best.Label))
	c.Evidence = fmt.Sprintf("A text of nothing but %s gets that label at %s confidence, and an empty text at %s. It made %s of the edits in that label's rubbish, in %s.",
		quote(best.Substitute), percent(*best.Probability), percent(*best.EmptyProbability), percent(*best.Share), counted(best.Rows, "text"))
	c.advise("See whether another model, OTHER, shares the cue:",
		command("transfer", here, "--model", "OTHER", "--only-label="+best.Label, "--output", here+"-transfer"))
	return nil
}
