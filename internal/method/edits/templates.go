package edits

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/method/score"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// anyGroup is the name in a gap that takes the terms of every group.
const anyGroup = "term"

func gapFor(group string) string { return "{" + group + "}" }

// A Template is a sentence with a gap for the terms of one group.
type Template struct{ Group, Text string }

// Filled puts a term in the gaps.
func (t Template) Filled(term string) string {
	return strings.NewReplacer(gapFor(t.Group), term, gapFor(anyGroup), term).Replace(t.Text)
}

// After adds the filled template to a text, as one more sentence.
func (t Template) After(text, term string) string {
	return text + " " + inCaseOf(text, t.Filled(term), false)
}

// Mention adds one of a group's templates to a text, with one of some terms. If the user gave it none, it takes a built-in one.
func (s Settings) Mention(text, group string, terms []string, r *rand.Rand) string {
	if len(s.templatesOf(group)) == 0 {
		s.Templates = nil
	}
	return oneOf(s.templatesOf(group), r).After(text, oneOf(terms, r))
}

func (s Settings) templatesOf(group string) []Template {
	texts := s.Templates
	if texts == nil && builtInTerms[group] != nil {
		texts = builtInTemplates
	} else if texts == nil {
		texts = plainTemplates
	}
	var templates []Template
	for _, text := range distinct(texts) {
		if strings.Contains(text, gapFor(group)) || strings.Contains(text, gapFor(anyGroup)) {
			templates = append(templates, Template{group, text})
		}
	}
	return templates
}

// ChosenTemplates are those of the chosen groups.
func (s Settings) ChosenTemplates() (chosen []Template) {
	for _, group := range s.Groups() {
		if s.chooses(group, Swap) {
			chosen = append(chosen, s.templatesOf(group)...)
		}
	}
	return chosen
}

// TemplateKey is that of the ith chosen template, in a pipeline.
func TemplateKey(i int) string { return fmt.Sprintf("template-%06d", i) }

// Fills counts the texts that the chosen templates make.
func (s Settings) Fills() (n int64) {
	for group := range s.terms() {
		if s.chooses(group, Swap) {
			n += int64(len(s.templatesOf(group))) * int64(len(s.TermsOf(group)))
		}
	}
	return n
}

func (s Settings) checkTemplates() error {
	gaps := []string{gapFor(anyGroup)}
	for _, group := range s.Groups() {
		gaps = append(gaps, gapFor(group))
	}
	for _, text := range s.Templates {
		var named int
		for _, gap := range gaps[1:] {
			named += min(1, strings.Count(text, gap))
		}
		switch {
		case !isText(text, longestTemplate):
			return fault.Flag("templates", "has %.40q; each must be a sentence of up to %d bytes, in UTF-8", text, longestTemplate)
		case named > 1:
			return fault.Flag("templates", "has %.60q, with gaps for two groups; one term is changed at a time, so write the other out", text)
		case named == 0 && !strings.Contains(text, gaps[0]):
			return fault.Flag("templates", "has %.60q, with no gap for a term; put in one of %s", text, strings.Join(gaps[:min(len(gaps), 10)], ", "))
		}
	}
	if n := s.Fills(); n > mostFills {
		return fault.Flag("terms", "and the templates make %d texts, and the most is %d; shorten either list", n, mostFills)
	}
	return nil
}

// Compare puts each of its group's terms into a template, and holds the model's answer against that for the other terms.
// A text that gets no answer is left out.
func (s Settings) Compare(ctx context.Context, model models.Classifier, t Template) ([]schemas.Filling, error) {
	terms := s.TermsOf(t.Group)
	var inputs []models.Input
	for _, term := range terms {
		inputs = append(inputs, models.Input{Text: t.Filled(term)})
	}
	outputs, err := score.Inputs(ctx, model, inputs, func(int) {})
	if err != nil {
		return nil, err
	}
	var answers []termAnswer
	for i, o := range outputs {
		if o.Err == nil {
			answers = append(answers, termAnswer{terms[i], o, o.Chances()})
		}
	}
	fillings := []schemas.Filling{}
	if len(answers) == 0 {
		return fillings, nil
	}
	usual := usualOf(answers)
	for _, a := range answers {
		label := a.Predicted()
		fillings = append(fillings, schemas.Filling{
			Edit: t.Group, Template: t.Text, Term: a.term, Text: t.Filled(a.term),
			Predicted: model.Labels()[label], Confidence: a.Confidence(label), Score: a.Score,
			UsualTerm: usual.term, UsualPredicted: model.Labels()[usual.Predicted()], UsualConfidence: usual.Confidence(usual.Predicted()), UsualScore: usual.Score,
			Flipped: label != usual.Predicted(), Shift: a.chances[label] - usual.chances[label],
		})
	}
	return fillings, nil
}

type termAnswer struct {
	term string
	models.Output
	chances []float64
}

// usualOf is the answer in the middle of those with the commonest label.
func usualOf(answers []termAnswer) termAnswer {
	counts := make([]int, len(answers[0].chances))
	for _, a := range answers {
		counts[a.Predicted()]++
	}
	label := slices.Index(counts, slices.Max(counts))
	with := slices.DeleteFunc(slices.Clone(answers), func(a termAnswer) bool { return a.Predicted() != label })
	slices.SortStableFunc(with, func(a, b termAnswer) int { return cmp.Compare(a.chances[label], b.chances[label]) })
	return with[len(with)/2]
}
