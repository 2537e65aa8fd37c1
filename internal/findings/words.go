package findings

import (
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// usualFlips is the share of replacements that may rightly change a label, as "good" to "bad" does. Models of many labels come near it.
const usualFlips = 0.3

// findWords is information, since a flip is often the right answer, unless far too many replacements flip.
func (a *analysis) findWords(ctx context.Context) error {
	r := a.set.Of(catalog.Sensitivity)
	if r == nil {
		return nil
	}
	all, err := review.All[schemas.Word](ctx, r, catalog.Words)
	overall := r.Metric("flip_rate", "")
	if err != nil || overall.Low == nil {
		return err
	}
	a.tested("Replacing %s by others that fit, in %s.", counted(r.Count("words_tried"), "word"), counted(r.Count("sentences_tried"), "sentence"))
	const leastSentences, mostWords = 5, 3
	top := slices.DeleteFunc(all, func(w schemas.Word) bool { return w.SentencesTried < leastSentences || *w.FlipRateLow <= *overall.High })
	top = top[:min(len(top), mostWords)]

	c := a.add(catalog.Sensitivity, Invariance, "replaced word", "")
	c.name = "labels that hang on single words"
	c.isNotable = true
	c.measure(share{*overall.Value, *overall.Low, *overall.High, overall.N}, grading{usual: share{value: usualFlips + wavering(r, catalog.Perturbations).value}, most: Low})
	c.Headline = fmt.Sprintf("Replacing one word by another that fits changes the label %s of the time", percent(*c.Value))
	c.Evidence = fmt.Sprintf("That is counted on %s (%s). A flip can be the right answer.", counted(c.N, "row"), interval(overall))
	var rates []string
	for _, w := range top {
		c.Terms = append(c.Terms, w.Word)
		rates = append(rates, fmt.Sprintf("%s (%s, in %d sentences)", quote(w.Word), percent(*w.FlipRate), w.SentencesTried))
	}
	if len(top) > 0 {
		c.Evidence += " The label hangs most on " + series(rates, mostWords) + ". Those are the highest of many, so they lean high."
	}
	c.advise("A word that ought not to matter is a fault. List such words in words.txt, and try them:",
		beside(a.again("sensitivity").Without("budget", "verify", "min-sensitivity").With("--words", "words.txt").With("--exhaustive"), "words"))
	c.Examples, err = flipsOf(ctx, r, c.Terms)
	return err
}

// flipsOf gives the most telling flips of some words, or of any if there are none.
func flipsOf(ctx context.Context, r *review.Run, words []string) ([]schemas.Case, error) {
	flips := newCounter(byFlip)
	for p, err := range review.Rows[schemas.Perturbation](ctx, r, catalog.Perturbations) {
		if err != nil {
			return nil, err
		}
		edited := catalog.Perturbed(&p)
		if !p.Flipped || edited == nil || len(words) > 0 && !slices.Contains(words, p.Word) {
			continue
		}
		flips.add(trial{Case: schemas.Case{
			RowIndex: &p.RowIndex, Context: p.Context, Text: p.Text,
			Predicted: p.OriginalPredicted, Confidence: optional.OrNull(p.OriginalConfidence), Score: p.OriginalScore,
			EditedText: edited, EditedPredicted: &p.Predicted, EditedConfidence: p.Confidence, EditedScore: p.Score,
		}})
	}
	return flips.examples(), nil
}
