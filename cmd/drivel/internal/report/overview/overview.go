// Package overview gives the findings of a report on several runs.
package overview

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// Findings is for any runs, given with the oldest first. It has the findings of the newest model, or the worst of each of a
// sweep's cells, and then those that compare runs. It has a verdict only where all that is of one set.
func Findings(ctx context.Context, runs []*review.Run, labelMap map[string]string) (findings.Report, error) {
	all := findings.Report{Findings: []schemas.Finding{}}
	sets := slices.DeleteFunc(review.Sets(runs), func(s review.Set) bool { return s[0].HasSeveralModels() })
	var judged int
	for _, set := range slices.Backward(sets) {
		isCell := set[0].Sweep != ""
		if !isCell && !set.Main().SameModel(sets[len(sets)-1].Main(), "model") {
			continue
		}
		own, err := set.Findings(ctx)
		if err != nil {
			return all, err
		}
		judged++
		all.Verdict = own.Verdict
		if isCell {
			all.Findings = slices.Insert(all.Findings, 0, worstOfCell(set.Main(), own.Findings)...)
			continue
		}
		all.Findings = append(all.Findings, slices.DeleteFunc(own.Findings, func(f schemas.Finding) bool {
			return slices.ContainsFunc(all.Findings, func(newer schemas.Finding) bool { return newer.Key == f.Key })
		})...)
	}
	if judged > 1 {
		all.Verdict = findings.Verdict{}
	}
	slices.SortStableFunc(all.Findings, findings.WorstFirst)
	const mostOfCells = 12
	if runs[0].Sweep != "" {
		all.Findings = all.Findings[:min(len(all.Findings), mostOfCells)]
	}
	compared, err := comparisons(ctx, runs, labelMap)
	all.Findings = append(compared, all.Findings...)
	slices.SortStableFunc(all.Findings, func(x, y schemas.Finding) int {
		return slices.Index(findings.Severities(), x.Severity) - slices.Index(findings.Severities(), y.Severity)
	})
	for i := range all.Findings {
		all.Findings[i].Rank = int64(i + 1)
	}
	return all, err
}

func worstOfCell(cell *review.Run, found []schemas.Finding) []schemas.Finding {
	found = found[:min(1, len(found))]
	for i := range found {
		found[i].Headline += fmt.Sprintf(" (%s on %s)", cell.ModelName(), cell.DataName())
	}
	return found
}

// comparing is some runs of one kind, among all that a report is of.
type comparing struct {
	runs, all []*review.Run
	labelMap  map[string]string
}

func (c comparing) labelMapFlags() (args []string) {
	for _, from := range slices.Sorted(maps.Keys(c.labelMap)) {
		args = append(args, "--label-map="+from+"="+c.labelMap[from])
	}
	return args
}

// notes give, for some kinds, a finding that compares their runs. It is nil if there is nothing to compare.
var notes = map[*catalog.Kind]func(context.Context, comparing) (*findings.Candidate, error){}

func comparisons(ctx context.Context, runs []*review.Run, labelMap map[string]string) ([]schemas.Finding, error) {
	found := []schemas.Finding{}
	for _, kind := range catalog.All() {
		if notes[kind] == nil {
			continue
		}
		note, err := notes[kind](ctx, comparing{review.OfKind(runs, kind), runs, labelMap})
		if err != nil {
			return nil, err
		}
		if note != nil {
			found = append(found, note.Finding)
		}
	}
	return found, nil
}
