package main

import (
	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// A describedFinding is one for --json: the table's columns, and the first release's fields.
type describedFinding struct {
	schemas.Finding
	// Kind keeps the meaning that it was released with, so the table's kind is Category.
	Kind     string          `json:"kind"`
	Category string          `json:"category"`
	Title    string          `json:"title"`
	Example  []terminal.Line `json:"example,omitempty"`
}

func describeFindings(report findings.Report) map[string]any {
	described := []describedFinding{}
	for _, f := range report.Findings {
		described = append(described, describedFinding{f, releasedKind(f), f.Kind, f.Headline, terminal.FirstExample(f)})
	}
	return map[string]any{"findings": described, "verdict": report.Verdict}
}

func releasedKind(f schemas.Finding) string {
	switch {
	case optional.Value(f.Status) == findings.Fixed:
		return "sound"
	case !findings.IsFault(f):
		return "note"
	case f.Kind == findings.Run:
		return "broken"
	}
	return "weakness"
}
