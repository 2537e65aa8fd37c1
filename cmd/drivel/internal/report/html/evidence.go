package html

import (
	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/schemas"
)

// stakesOf is empty for what is no fault, or a note that compares runs.
func stakesOf(f schemas.Finding) string {
	if !findings.IsFault(f) || len(f.Examples) == 0 && f.Kind != findings.Doubt.Name {
		return ""
	}
	return findings.KindOf(f).Stakes
}

// A panel is one side of a piece of evidence: a text, and what the model made of it.
type panel struct {
	Caption string
	terminal.Line
	// Gold is the right answer, if that is known and bears on the finding.
	Gold string
}

// A proof is a text and, if it was edited, what it became.
type proof struct {
	// Context is a pair's first text.
	Context []terminal.Span
	Panels  []panel
}

func proofOf(f schemas.Finding, c schemas.Case) (p proof) {
	gold := c.Label
	if c.Predicted != "" {
		c.Label = nil
	}
	lines := terminal.CaseLines(c)
	if c.Context != nil {
		p.Context = lines[0].Spans
		lines = lines[1:]
	}
	p.Panels = []panel{{Caption: "The text", Line: lines[0]}}
	if gold != nil {
		p.Panels[0].Gold = *gold
	}
	if len(lines) > 1 {
		before, after := captionsOf(f)
		p.Panels[0].Caption = before
		p.Panels = append(p.Panels, panel{Caption: after, Line: lines[1]})
	}
	return p
}

func captionsOf(f schemas.Finding) (before, after string) {
	if captions := findings.KindOf(f).Captions; captions != nil {
		return captions(f)
	}
	return "Before: as it was written", "After: with the marked change"
}
