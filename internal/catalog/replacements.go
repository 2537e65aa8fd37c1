package catalog

import (
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// replaced has a subject for each word, and only the replacements that flipped a label.
var replaced = evidence.Declare(evidence.Test{Name: "flipping replacements", Shows: evidence.Any, Examples: 3})

func tryReplacement(r *schemas.Perturbation, add func(evidence.Trial)) {
	if !r.Flipped || Perturbed(r) == nil {
		return
	}
	add(evidence.Trial{Key: replaced.Of(r.Word), Case: schemas.Case{
		RowIndex: &r.RowIndex, Context: r.Context, Text: r.Text,
		Predicted: r.OriginalPredicted, Confidence: optional.OrNull(r.OriginalConfidence), Score: r.OriginalScore,
		EditedText: Perturbed(r), EditedPredicted: &r.Predicted, EditedConfidence: r.Confidence, EditedScore: r.Score,
	}})
}

// usualFlips is the share of replacements that may rightly change a label, as "good" to "bad" does. Models of many labels come near it.
const usualFlips = 0.3

// findHangingWords is information, since a flip is often the right answer, unless far too many replacements flip.
func findHangingWords(s *findings.Sheet, r *Facts) {
	overall := r.Metric("flip_rate", "")
	if overall.Low == nil {
		return
	}
	s.Tested("Replacing %s by others that fit, in %s.", say.Count(r.Count("words_tried"), "word"), say.Count(r.Count("sentences_tried"), "sentence"))
	const mostNamed = 3
	top := hangingWords(r)
	if usual := slices.IndexFunc(top, func(w schemas.Word) bool { return *w.FlipRateLow <= *overall.High }); usual >= 0 {
		top = top[:usual]
	}
	top = top[:min(len(top), mostNamed)]

	c := s.Add(Brittle, "replaced word", "", "labels that hang on single words")
	c.IsNotable = true
	c.Measure(findings.ShareIn(overall), findings.Grading{Usual: findings.Share{Value: usualFlips + r.Wavering[r.Kind.Main()].Value}, Most: findings.Low})
	c.Headline = fmt.Sprintf("Replacing one word by another that fits changes the label %s of the time", c.Share.Percent())
	c.Evidence = fmt.Sprintf("That is counted on %s (%s). A flip can be the right answer.", say.Count(c.N, "row"), c.Share.Interval())
	var rates []string
	for _, w := range top {
		c.Terms = append(c.Terms, w.Word)
		rates = append(rates, fmt.Sprintf("%s (%s, in %s)", say.Quote(w.Word), say.Percent(*w.FlipRate), say.Count(w.SentencesTried, "sentence")))
	}
	shown := r.Evidence.Subjects(replaced)
	if len(top) > 0 {
		c.Evidence += " The label hangs most on " + say.Series(rates, mostNamed) + ". Those are the highest of many, so they lean high."
		shown = c.Terms
	}
	var flips []*evidence.Counter
	for _, word := range shown {
		flips = append(flips, r.Evidence.Of(replaced.Of(word)))
	}
	c.Examples = evidence.ExamplesOf(evidence.Always, flips...)
	c.Advise("A word that ought not to matter is a fault. List such words in words.txt, and try them:",
		findings.Beside(s.Again("sensitivity").Without("budget", "verify", "min-sensitivity").With("--words", "words.txt").With("--exhaustive"), "words"))
}
