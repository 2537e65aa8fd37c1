// Package overview gives the findings of a report on several runs.
package overview

import (
	"context"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// Findings is for any runs, given with the oldest first. It has the findings of the newest model, or the worst of each of a
// sweep's cells, and then those that compare runs. It has a verdict only where all that is of one set.
func Findings(ctx context.Context, runs []*review.Run, labelMap map[string]string) (findings.Report, error) {
	all := findings.Report{Findings: []schemas.Finding{}}
	sets := slices.DeleteFunc(review.Sets(runs), func(s review.Set) bool { return s[0].HasSeveralModels() })
	var judged int
	var cells []cell
	titles := review.Titles(review.Mains(sets))
	for i, set := range slices.Backward(sets) {
		isCell := set[0].Sweep != ""
		// Runs of one model add up, but an audit is whole.
		newest := sets[len(sets)-1]
		isEarlierAudit := i < len(sets)-1 && set[0].Audit != nil && newest[0].Audit != nil
		if !isCell && (isEarlierAudit || !set.Main().SameModel(newest.Main(), "model")) {
			continue
		}
		own, err := set.Findings(ctx)
		if err != nil {
			return all, err
		}
		judged++
		all.Verdict = own.Verdict
		if isCell {
			cells = slices.Insert(cells, 0, cell{titles[i], set.Main(), own.Findings})
			continue
		}
		all.Findings = append(all.Findings, slices.DeleteFunc(own.Findings, func(f schemas.Finding) bool {
			return slices.ContainsFunc(all.Findings, func(newer schemas.Finding) bool { return newer.Key == f.Key })
		})...)
	}
	if judged > 1 {
		all.Verdict = findings.Verdict{}
	}
	all.Findings = append(worstOfCells(cells), all.Findings...)
	slices.SortStableFunc(all.Findings, findings.WorstFirst)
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

// A cell is one of a sweep's, with its findings.
type cell struct {
	title string
	main  *review.Run
	found []schemas.Finding
}

// worstOfCells has each one's worst finding. One that a model has on a dataset in several cells, as with several seeds, comes once.
func worstOfCells(cells []cell) (found []schemas.Finding) {
	cells = slices.DeleteFunc(cells, func(c cell) bool { return len(c.found) == 0 })
	slices.SortStableFunc(cells, func(a, b cell) int { return findings.WorstFirst(a.found[0], b.found[0]) })
	for len(cells) > 0 {
		first, worst := cells[0], cells[0].found[0]
		var others []string
		cells = slices.DeleteFunc(cells[1:], func(c cell) bool {
			isRepeat := c.found[0].Key == worst.Key && c.main.ModelDigest() == first.main.ModelDigest() && c.main.DataName() == first.main.DataName()
			if isRepeat {
				others = append(others, c.title)
			}
			return isRepeat
		})
		worst.Model = first.title
		worst.Headline += " (" + first.title + ")"
		if others != nil {
			worst.Evidence += " It is also the worst finding of " + say.Series(others, 8) + "."
		}
		found = append(found, worst)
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
