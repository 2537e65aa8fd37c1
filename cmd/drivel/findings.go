package main

import (
	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/schemas"
)

// A describedFinding is one for --json. Category and Title repeat the table's kind and headline.
type describedFinding struct {
	schemas.Finding
	Category string          `json:"category"`
	Title    string          `json:"title"`
	Example  []terminal.Line `json:"example,omitempty"`
}

func describeFindings(report findings.Report) map[string]any {
	described := []describedFinding{}
	for _, f := range report.Findings {
		described = append(described, describedFinding{f, f.Kind, f.Headline, terminal.FirstExample(f)})
	}
	return map[string]any{"findings": described, "verdict": report.Verdict}
}
