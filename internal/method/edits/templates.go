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
// A text that gets no answer is left out. The screen should remember, since it is asked about a text twice.
func (s Settings) Compare(ctx context.Context, screen score.Screen, t Template) ([]schemas.Filling, error) {
	answers, err := t.ask(ctx, score.Screen{Model: screen.Cheaper()}, s.TermsOf(t.Group), score.Unscreened)
	if screen.Scout != nil && len(answers) > 0 {
		answers, err = t.confirm(ctx, screen, answers)
	}
	fillings := []schemas.Filling{}
	if len(answers) == 0 {
		return fillings, err
	}
	usual, labels := usualOf(answers), screen.Model.Labels()
	if usual.Scouted {
		own, err := t.ask(ctx, score.Screen{Model: screen.Model}, []string{usual.term}, score.Unscreened)
		if len(own) == 0 {
			return fillings, err
		}
		usual = own[0]
	}
	for _, a := range answers {
		if a.term == usual.term {
			a = usual
		}
		label := a.Predicted()
		filling := schemas.Filling{
			Edit: t.Group, Template: t.Text, Term: a.term, Text: t.Filled(a.term), Predicted: labels[label],
			UsualTerm: usual.term, UsualPredicted: labels[usual.Predicted()], UsualConfidence: usual.Confidence(usual.Predicted()), UsualScore: usual.Score,
			Flipped: label != usual.Predicted(), Shift: a.chances[label] - usual.chances[label],
		}
		if !a.Scouted {
			filling.Confidence, filling.Score = a.Confidence(label), a.Score
		}
		fillings = append(fillings, filling)
	}
	return fillings, nil
}

// confirm has the model see the terms that its scout did not find safely with the usual label.
func (t Template) confirm(ctx context.Context, screen score.Screen, scouted []termAnswer) ([]termAnswer, error) {
	var terms []string
	for _, a := range scouted {
		terms = append(terms, a.term)
	}
	label := usualOf(scouted).Predicted()
	answers, err := t.ask(ctx, screen, terms, label)
	if len(answers) > 0 && usualOf(answers).Predicted() != label {
		return t.ask(ctx, screen, terms, score.Unscreened)
	}
	return answers, err
}

func (t Template) ask(ctx context.Context, screen score.Screen, terms []string, label int) (answers []termAnswer, _ error) {
	var inputs []models.Input
	for _, term := range terms {
		inputs = append(inputs, models.Input{Text: t.Filled(term)})
	}
	outputs, err := screen.Classify(ctx, inputs, slices.Repeat([]int{label}, len(terms)), func(int) {})
	for i, o := range outputs {
		if o.Err == nil {
			answers = append(answers, termAnswer{terms[i], o, o.Chances()})
		}
	}
	return answers, err
}

type termAnswer struct {
	term string
	score.Screened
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
