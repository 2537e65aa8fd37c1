package terminal

import (
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// LongestText is how many bytes of a text an example shows.
const LongestText = 360

// A Line is a text with its edits marked, and the model's answer to it.
type Line struct {
	// Label is empty for a pair's first text.
	Label      string  `json:"label,omitempty"`
	Confidence float64 `json:"confidence,omitempty"`
	Spans      []Span  `json:"spans"`
	// Score is a regression head's, which has no Confidence.
	Score *float64 `json:"score,omitempty"`
}

// A Span is a stretch of a Line.
type Span struct {
	Text   string `json:"text"`
	Edited bool   `json:"edited,omitempty"`
}

// clip cuts s to at most n bytes, and marks the cut.
func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return words.Cut(s, n) + "…"
}

// marked gives a text before and after its edits.
func marked(text string, edits []schemas.Edit) (before, after []Span) {
	add := func(old, now string, edited bool) {
		before = append(before, Span{old, edited})
		after = append(after, Span{now, edited})
	}
	done, end := 0, LongestText
	for _, e := range edits {
		inOrder := int(e.StartByte) >= done && e.StartByte <= e.EndByte
		isShown := int(e.EndByte) <= min(end, len(text))
		if !inOrder || !isShown {
			break
		}
		add(text[done:e.StartByte], text[done:e.StartByte], false)
		add(e.Original, clip(e.Replacement, 60), true)
		done = int(e.EndByte)
	}
	rest := clip(strings.TrimRight(text[done:], " "), end-done)
	add(rest, rest, false)
	empty := func(s Span) bool { return s.Text == "" }
	return slices.DeleteFunc(before, empty), slices.DeleteFunc(after, empty)
}

// withContext puts a pair's first text before the lines.
func withContext(context *string, lines ...Line) []Line {
	if context == nil {
		return lines
	}
	return append([]Line{{Spans: []Span{{Text: clip(*context, LongestText)}}}}, lines...)
}

// EditLines shows a text before and after some edits, with the answers that its case has.
func EditLines(c schemas.Case, edits []schemas.Edit) []Line {
	old, now := marked(c.Text, edits)
	return withContext(c.Context,
		Line{c.Predicted, optional.Value(c.Confidence), old, c.Score},
		Line{optional.Value(c.EditedPredicted), optional.Value(c.EditedConfidence), now, c.EditedScore})
}

// squash takes a margin of any size to below 1.
func squash(margin float64) float64 { return margin / (1 + margin) }

// flipInterest favours a flip that kept the meaning, then a short, confident and natural one.
func flipInterest(r *schemas.Perturbation) float64 {
	strength := optional.Value(r.Confidence) * r.OriginalConfidence
	if r.Score != nil && r.OriginalScore != nil {
		strength = squash(math.Abs(*r.Score - *r.OriginalScore))
	}
	score := strength * min(1, 80/float64(len(r.Text))) * min(1, 0.5+10*r.MLMProbability)
	if optional.Value(r.MeaningKept) {
		score++
	}
	return score
}

// bestFlips finds each word's most telling flip.
func bestFlips(words []schemas.Word, perturbations iter.Seq2[schemas.Perturbation, error]) (map[string]*schemas.Perturbation, error) {
	best := map[string]*schemas.Perturbation{}
	var left int64
	for _, w := range words {
		best[w.Word] = nil
		left += w.Flips
	}
	for r, err := range perturbations {
		if err != nil || left == 0 {
			return best, err
		}
		if kept, isListed := best[r.Word]; isListed && r.Flipped {
			if kept == nil || flipInterest(&r) > flipInterest(kept) {
				best[r.Word] = &r
			}
			left--
		}
	}
	return best, nil
}
