package terminal

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// PointTitles head the cells that PointCells gives.
var PointTitles = []string{"Label", "For", "Threshold", "Recall %", "False alarms %", "Precision %", "To be sure"}

// PointNote explains them.
const PointNote = "Ranges are 95% intervals. A threshold that is chosen on these rows may fall short on others. The last one meets the aim with its whole interval."

// PointCells writes one row of a table of thresholds.
func PointCells(p catalog.Point) []string {
	cells := []string{Clean(clip(p.Label, 24)), fmt.Sprintf("recall of %.4g%%", 100*p.Wanted), "none", "", "", "", "–"}
	if p.Aim != "recall" {
		cells[1] = fmt.Sprintf("false alarms of %.4g%%", 100*p.Wanted)
	}
	if at := p.At; at != nil {
		cells[2] = strconv.FormatFloat(at.Threshold, 'g', -1, 64)
		cells[3] = spread(schemas.Metric{Metric: "recall", Value: at.Recall, Low: at.RecallLow, High: at.RecallHigh})
		if at.FalsePositiveRate != nil {
			cells[4] = fmt.Sprintf("%.2f (%.2f–%.2f)", 100**at.FalsePositiveRate, 100**at.FalsePositiveRateLow, 100**at.FalsePositiveRateHigh)
		}
		cells[5] = spread(schemas.Metric{Metric: "precision", Value: at.Precision})
	}
	if p.Sure != nil {
		cells[6] = strconv.FormatFloat(*p.Sure, 'g', -1, 64)
	}
	return cells
}

// Points prints the thresholds that meet some aims.
func (p Printer) Points(points []catalog.Point) {
	if len(points) == 0 {
		return
	}
	all := [][]string{PointTitles}
	for _, point := range points {
		all = append(all, PointCells(point))
	}
	title, first := "Thresholds", 0
	if label := points[0].Label; label == points[len(points)-1].Label {
		title, first = "Thresholds for "+Clean(say.Quote(label)), 1
	}
	rows := make([]table.Row, len(all))
	for i, cells := range all {
		for _, cell := range cells[first:] {
			rows[i] = append(rows[i], cell)
		}
	}
	p.Heading(title)
	p.table(2-first, rows)
	p.Note("%s", PointNote)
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
