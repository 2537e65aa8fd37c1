package search

import (
	"context"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// MostPathWords is the longest text that gets a path, whose cost grows with the cube of its length.
const MostPathWords = 64

// Path applies a text's edits one at a time, the least important word first. After
// each it gives the target's probability, and how far that falls without each word.
// A step's Predicted is left to the caller, who gets its index.
func Path(ctx context.Context, model Model, text string, edits []schemas.Edit, target int, step func(schemas.Step, int)) error {
	left := slices.Clone(edits) // their offsets follow the text as it changes
	var s schemas.Step
	for {
		all := words.Split(text)
		texts, removal := []string{text}, Removal(text, all)
		for slot := range all {
			texts = append(texts, removal.Render(removal.Original().with(slot, 0)))
		}
		// A model may refuse a blank text, so a lone word gets no importance.
		if len(all) == 1 && strings.TrimSpace(texts[1]) == "" {
			texts = texts[:1]
		}
		answers, err := model(ctx, texts)
		if err != nil {
			return err
		}
		s.Text = text
		s.Confidence = optional.Value(answers[0].Confidence(target))
		s.Score = answers[0].Score
		s.Words = []schemas.Attribution{}
		whole := support(answers[0], target)
		importance := map[int64]float64{}
		for i, a := range answers[1:] {
			w := schemas.Attribution{StartByte: int64(all[i].Start), EndByte: int64(all[i].End), Word: all[i].Text, Importance: whole - support(a, target)}
			s.Words = append(s.Words, w)
			importance[w.StartByte] = w.Importance
		}
		step(s, answers[0].Predicted())
		if len(left) == 0 {
			return nil
		}
		next := 0
		for i, e := range left {
			if importance[e.StartByte] < importance[left[next].StartByte] {
				next = i
			}
		}
		e := left[next]
		left = slices.Delete(left, next, next+1)
		for i, shift := next, int64(len(e.Replacement)-len(e.Original)); i < len(left); i++ {
			left[i].StartByte, left[i].EndByte = left[i].StartByte+shift, left[i].EndByte+shift
		}
		text = text[:e.StartByte] + e.Replacement + text[e.EndByte:]
		s = schemas.Step{Step: s.Step + 1, Edit: &e}
	}
}

// support is a label's probability or, for a regression head, its margin.
func support(a models.Output, label int) float64 {
	if a.Score != nil {
		return fmath.Margin(a.Logits, label)
	}
	return *a.Confidence(label)
}
