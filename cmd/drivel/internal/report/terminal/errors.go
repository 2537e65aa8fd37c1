package terminal

import (
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/schemas"
)

// Points prints the thresholds that meet some aims.
func (p Printer) Points(points []catalog.Point) {
	if len(points) > 0 {
		p.listing(catalog.PointListing(points))
	}
}

// Mistakes prints the first few.
func (p Printer) Mistakes(surest []schemas.Case) {
	if len(surest) > 0 {
		p.Heading("Surest mistakes")
	}
	for _, c := range surest[:min(len(surest), mostExamples)] {
		p.Lines(CaseLines(c))
	}
}

// Errors prints how a model does as it runs, and a line for each finding of real mistakes.
func (p Printer) Errors(report findings.Report) {
	if len(report.Verdict.Opening()) > 0 {
		p.Heading("As it runs")
	}
	for _, line := range report.Verdict.Opening() {
		p.Note("%s", line)
	}
	p.inBrief("Where the errors are", slices.DeleteFunc(findings.Groups(report.Findings), func(g findings.Group) bool {
		return g.Kind != catalog.Accuracy.Name || catalog.IsPlainAccuracy(g.Finding)
	}))
}
