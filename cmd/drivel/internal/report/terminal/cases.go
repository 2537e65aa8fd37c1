package terminal

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// FirstExample shows a finding's most telling one, if it has any.
func FirstExample(f schemas.Finding) []Line {
	if len(f.Examples) == 0 {
		return nil
	}
	return CaseLines(f.Examples[0])
}

// CaseLines shows a text before and after its edit or, if it had none, with its gold label.
func CaseLines(c schemas.Case) []Line {
	before := Line{Label: c.Predicted, Confidence: optional.Value(c.Confidence), Score: c.Score}
	if c.EditedText == nil {
		before.Spans = []Span{{Text: clip(c.Text, LongestText)}}
		if note := noteOn(c); note != "" {
			before.Spans = append(before.Spans, Span{Text: "  [" + note + "]"})
		}
		return withContext(c.Context, before)
	}
	after := Line{Label: *c.EditedPredicted, Confidence: optional.Value(c.EditedConfidence), Score: c.EditedScore}
	old, now := piecesOf(c.Text), piecesOf(*c.EditedText)
	before.Spans = spansOf(old, now)
	after.Spans = spansOf(now, old)
	return withContext(c.Context, before, after)
}

// noteOn gives a text's gold label. For a row that no model has answered, it also says which that is, and any label that is suggested.
func noteOn(c schemas.Case) string {
	var notes []string
	if c.Predicted == "" && c.RowIndex != nil {
		notes = append(notes, fmt.Sprint("row ", *c.RowIndex))
	}
	if c.Label != nil {
		notes = append(notes, "gold label: "+clip(*c.Label, 60))
	}
	if c.EditedPredicted != nil {
		notes = append(notes, "suggested: "+clip(*c.EditedPredicted, 60))
	}
	return strings.Join(notes, "; ")
}

// piecesOf cuts a text at its spaces. It spells out what would not show.
func piecesOf(text string) []string {
	var shown strings.Builder
	for _, r := range text {
		switch {
		case r == '\n':
			shown.WriteRune('↵')
		case r == '\u00a0':
			shown.WriteRune('⍽')
		case unicode.Is(unicode.Cf, r) && !unicode.Is(unicode.Join_Control, r):
			shown.WriteRune('·')
		default:
			shown.WriteRune(r)
		}
	}
	return strings.Split(shown.String(), " ")
}

// spansOf marks the pieces that another text lacks. It shows a long text from just before the first difference, and cuts a long mark short.
func spansOf(pieces, other []string) (spans []Span) {
	const leadingPieces, longestMark = 20, LongestText / 2
	common := 0
	for common < min(len(pieces), len(other)) && pieces[common] == other[common] {
		common++
	}
	if len(strings.Join(pieces, " ")) > LongestText && common > leadingPieces {
		pieces = slices.Concat([]string{"…"}, pieces[common-leadingPieces:])
		other = slices.Concat([]string{"…"}, other[common-leadingPieces:])
	}
	for i, isEdited := range differences(pieces, other) {
		if last := len(spans) - 1; last >= 0 && spans[last].Edited == isEdited {
			spans[last].Text += " " + pieces[i]
		} else {
			spans = append(spans, Span{Text: " "}, Span{pieces[i], isEdited})
		}
	}
	room := LongestText
	var shown []Span
	for _, s := range spans[1:] {
		if s.Edited {
			s.Text = clip(s.Text, longestMark)
		}
		if len(s.Text) > room {
			return append(shown, Span{clip(s.Text, room), s.Edited})
		}
		room -= len(s.Text)
		shown = append(shown, s)
	}
	return shown
}

// differences compares piece by piece where the texts have equally many, and otherwise marks what lies between their common start and end.
func differences(pieces, other []string) []bool {
	differs := make([]bool, len(pieces))
	if len(pieces) == len(other) {
		for i := range pieces {
			differs[i] = pieces[i] != other[i]
		}
		return differs
	}
	for len(pieces) > 0 && len(other) > 0 && pieces[len(pieces)-1] == other[len(other)-1] {
		pieces = pieces[:len(pieces)-1]
		other = other[:len(other)-1]
	}
	hasParted := false
	for i := range pieces {
		hasParted = hasParted || i >= len(other) || pieces[i] != other[i]
		differs[i] = hasParted
	}
	return differs
}
