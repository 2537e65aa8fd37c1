package html

import (
	"path/filepath"
	"slices"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// A card is a finding, with its next step and its evidence.
type card struct {
	schemas.Finding
	// Of names the run whose figures and answers it has, on a page of several. How says what became of it between two.
	Of, How string
	// Stakes are empty for what is no fault, or for a note that compares runs.
	Stakes string
	Next   command
	Proofs []proof
	// Others have the same cause.
	Others []card
}

// A proof is a text and, if it was edited, what it became.
type proof struct {
	// Context is a pair's first text.
	Context []terminal.Span
	Panels  []panel
}

// A panel is one side of that: a text, and what the model made of it.
type panel struct {
	Caption string
	line
	IsScore bool
	// Gold is the right answer, if that is known and bears on the finding.
	Gold string
}

// addFindings leaves to the changes the faults that those have.
func (v *view) addFindings(all subjects) {
	var newest string
	if len(all) > 1 && all[0].Main().Sweep == "" {
		newest = all[len(all)-1].title
	}
	found := v.Findings
	if v.Changes != nil {
		v.Changed = v.Changes.view(v.Page)
		found = slices.DeleteFunc(slices.Clone(found), v.Changes.has)
	}
	for _, g := range findings.Groups(found) {
		c := v.cardOf(g.Finding, newest)
		for _, other := range g.Others {
			c.Others = append(c.Others, v.cardOf(other, newest))
		}
		// Without a verdict, the findings are all that there is to say.
		if findings.IsFault(g.Finding) || v.Verdict.Headline == "" {
			v.Faults = append(v.Faults, c)
		} else {
			v.Notes = append(v.Notes, c)
		}
	}
}

func (r Page) cardOf(f schemas.Finding, of string) card {
	c := card{Finding: f}
	// A note that compares runs names them itself.
	if f.Model != "" {
		c.Of = of
	}
	sets := review.Sets(r.Runs)
	c.Advice, c.Next = terminal.AdviceOf(f), commandOf(f.Command, sets[len(sets)-1])
	if findings.IsFault(f) && (len(f.Examples) > 0 || f.Kind == findings.Doubt.Name) {
		c.Stakes = findings.KindOf(f).Stakes
	}
	for _, example := range f.Examples {
		c.Proofs = append(c.Proofs, proofOf(f, example))
	}
	return c
}

// A command is a line for a shell, and says where to run it.
type command struct{ Line, Where string }

// commandOf names only the last part of the folder, since the rest may be private.
func commandOf(line string, of review.Set) command {
	if folder := of.WorkingFolder(); folder != "" {
		return command{line, "Run it in " + short(filepath.Base(folder)) + "/, the folder where drivel was run."}
	}
	return command{line, "Run it in the folder where drivel was run."}
}

func proofOf(f schemas.Finding, c schemas.Case) (p proof) {
	gold := optional.Value(c.Label)
	if c.Predicted != "" {
		c.Label = nil
	}
	lines := linesOf(c, nil)
	if c.Context != nil {
		p.Context, lines = lines[0].Spans, lines[1:]
	}
	p.Panels = []panel{{"The text", lines[0], c.Score != nil, short(gold)}}
	if len(lines) > 1 {
		before, after := captionsOf(f)
		p.Panels[0].Caption = before
		p.Panels = append(p.Panels, panel{Caption: after, line: lines[1], IsScore: c.Score != nil})
	}
	return p
}

func captionsOf(f schemas.Finding) (before, after string) {
	if captions := findings.KindOf(f).Captions; captions != nil {
		return captions(f)
	}
	return "Before: as it was written", "After: with the marked change"
}
