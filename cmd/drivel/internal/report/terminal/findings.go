package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// Of the findings, the first few faults are told in full, and some more in a line each.
const (
	mostInFull  = 4
	mostInBrief = 16
)

var severityColours = map[string]text.Color{findings.High: text.FgRed, findings.Medium: text.FgYellow, findings.Low: text.FgBlue, findings.Info: text.Faint}

// Findings prints a verdict, the findings, and what they rest on.
func (p Printer) Findings(report findings.Report) {
	v := report.Verdict
	if v.Headline != "" {
		p.Heading(Clean(v.Decision))
		p.Note("%s", v.Headline)
	}
	for _, line := range v.Opening() {
		p.Note("%s", line)
	}
	rest := findings.Groups(report.Findings)
	// Without a verdict, the findings are all that there is to say.
	for n := 1; n <= mostInFull && len(rest) > 0 && (findings.IsFault(rest[0].Finding) || v.Headline == ""); n++ {
		p.inFull(n, rest[0])
		rest = rest[1:]
	}
	rest = slices.DeleteFunc(rest, func(g findings.Group) bool { return catalog.IsPlainAccuracy(g.Finding) })
	slices.SortStableFunc(rest, func(a, b findings.Group) int { return placeInBrief(a.Finding) - placeInBrief(b.Finding) })
	p.inBrief("Also", rest)
	p.list("Tested", v.Tested)
	p.list("Not tested", v.Untested)
}

// namesOthers gives the keys of the faults that have a finding's cause, or is empty.
func namesOthers(g findings.Group) string {
	var others []string
	for _, f := range g.Others {
		others = append(others, fmt.Sprintf("%s (%s)", f.Key, strings.TrimSuffix(f.Severity+", "+optional.Value(f.Status), ", ")))
	}
	if others == nil {
		return ""
	}
	return "With the same cause: " + say.Series(others, mostInBrief) + "."
}

func (p Printer) inFull(number int, g findings.Group) {
	f := g.Finding
	fmt.Fprintln(p.Out)
	p.wrapped(fmt.Sprintf("%d. ", number), p.paint(Clean(f.Headline), text.Bold))
	facts := []string{p.paint(f.Severity, severityColours[f.Severity]), Clean(f.Key)}
	if f.Status != nil {
		facts = slices.Insert(facts, 1, *f.Status)
	}
	fmt.Fprintln(p.Out, "  ", strings.Join(facts, " · "))
	p.Indented(f.Evidence)
	p.Lines(FirstExample(f))
	if others := namesOthers(g); others != "" {
		p.Indented(others)
	}
	p.Indented(AdviceOf(f))
	p.Command(f.Command)
}

// AdviceOf leaves off the command, which is shown apart.
func AdviceOf(f schemas.Finding) string { return strings.TrimSuffix(f.Advice, " "+f.Command) }

// placeInBrief puts what was fixed after the faults, and before other information.
func placeInBrief(f schemas.Finding) int {
	switch {
	case findings.IsFault(f):
		return 0
	case optional.Value(f.Status) == findings.IsFixed:
		return 1
	}
	return 2
}

// inBrief never leaves out that something was fixed.
func (p Printer) inBrief(title string, found []findings.Group) {
	if len(found) > 0 {
		p.Heading(title)
	}
	var hidden int
	for i, f := range found {
		isFixed := optional.Value(f.Status) == findings.IsFixed
		if i >= mostInBrief && !isFixed {
			hidden++
			continue
		}
		line := f.Headline
		if f.Status != nil && !isFixed {
			line += " · " + *f.Status
		}
		if findings.IsFault(f.Finding) {
			line += " · " + f.Key
		}
		if others := namesOthers(f); others != "" {
			line += ". " + others
		}
		p.wrapped("  "+p.paint(text.Pad(f.Severity, len(findings.Medium), ' '), severityColours[f.Severity])+"  ", Clean(line))
	}
	if hidden > 0 {
		p.Note("The report has %d more.", hidden)
	}
}

func (p Printer) list(title string, items []string) {
	if len(items) > 0 {
		p.Heading(title)
	}
	for _, item := range items {
		p.Bullet(item)
	}
}

// Effects prints what each edit did, and leaves out any that changed no row.
func (p Printer) Effects(effects []*catalog.Effect) {
	rows := []table.Row{{"Edit", "Family", "Rows", "Labels changed", "Accuracy, in points"}}
	for _, e := range effects {
		if e.Flips.N > 0 {
			rows = append(rows, table.Row{text.Snip(Clean(e.Name), 24, "…"), e.Family, humanize.Comma(e.Flips.N), flipsOf(e), e.AccuracyChange()})
		}
	}
	if len(rows) > 1 {
		p.Heading("Edits")
		p.table(2, rows)
		p.Note("Ranges are 95%% intervals. Those of labels are widened for the number of edits.")
	}
}

func flipsOf(e *catalog.Effect) string {
	return fmt.Sprintf("%.1f%% (%.1f–%.1f)", 100*e.Flips.Value, 100*e.Flips.Low, 100*e.Flips.High)
}
