package gate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// checkSets holds each audit, and each run that is in none, to the rules that go by keys.
func (r Rules) checkSets(ctx context.Context, runs, baselines []*review.Run) (results []Result, _ error) {
	var keys []string
	for _, set := range review.Sets(runs) {
		baseline := baselineOf(set, baselines)
		for _, miss := range unearned(set, baseline) {
			results = append(results, r.accepting(miss))
			keys = append(keys, miss.Key)
		}

		byDefault := baseline != nil && len(r.Compare) == 0
		if r.FailOn == "" && !byDefault || set[0].HasSeveralModels() {
			continue
		}
		report, err := findings.Of(ctx, set)
		if err != nil {
			return nil, err
		}
		own, err := r.holdFindings(ctx, set, baseline, report)
		if err != nil {
			return nil, err
		}
		results = append(results, own...)
		for _, f := range report.Findings {
			keys = append(keys, f.Key)
		}
	}

	if len(results) == 0 && len(r.Accept) > 0 {
		progress.Notef(ctx, "--accept has no effect, since no findings are checked; give --fail-on.")
		return nil, nil
	}
	for _, key := range r.Accept {
		if !slices.Contains(keys, key) {
			progress.Notef(ctx, "--accept %s matches no finding. Copy a key as the audit prints it, with nothing after it.", key)
		}
	}
	return results, nil
}

// accepting passes a miss whose key the user has accepted.
func (r Rules) accepting(miss Result) Result {
	if slices.Contains(r.Accept, miss.Key) {
		miss.Passed = true
		miss.Detail = "accepted, though " + miss.Detail
	}
	return miss
}

func setOf(run *review.Run, among []*review.Run) review.Set {
	sets := review.Sets(among)
	return sets[slices.IndexFunc(sets, func(set review.Set) bool { return slices.Contains(set, run) })]
}

// baselineOf is nil if no run of the set has a counterpart.
func baselineOf(set review.Set, baselines []*review.Run) review.Set {
	for _, earlier := range review.Sets(baselines) {
		if slices.ContainsFunc(set, func(run *review.Run) bool { return counterpart(run, earlier) != nil }) {
			return earlier
		}
	}
	return nil
}

// holdFindings gives a miss for each finding that fails, a pass for each that is accepted, and a pass for the rest together.
func (r Rules) holdFindings(ctx context.Context, set, baseline review.Set, report findings.Report) (results []Result, err error) {
	severity := cmp.Or(r.FailOn, findings.Low)
	check := "no finding is " + severity + " or worse"
	var worse map[string]string
	if baseline != nil {
		check = fmt.Sprintf("no finding from %s up is new or clearly worse than in %s", severity, baseline.Location())
		tolerance := findings.Tolerance{Any: r.Tolerance, Label: r.LabelTolerance}
		if worse, err = findings.Worse(ctx, report.Findings, set, baseline, r.LabelMap, tolerance); err != nil {
			return nil, err
		}
	}
	// The run's health has been checked, by the user's own limits.
	grave := slices.DeleteFunc(slices.Clone(report.Findings), func(f schemas.Finding) bool { return !findings.IsAtLeast(f, severity) || findings.IsOfHealth(f) })
	passed := true
	for _, f := range grave {
		if baseline != nil && worse[f.Key] == "" {
			continue
		}
		result := Result{Run: set.Location(), Check: f.Key, Key: f.Key, Detail: fmt.Sprintf("%s. %s", f.Severity, f.Headline), Value: f.Value}
		if baseline != nil {
			result.Detail += "; " + worse[f.Key]
		}
		result = r.accepting(result)
		passed = passed && result.Passed
		results = append(results, result)
	}
	if passed {
		results = append(results, Result{Run: set.Location(), Check: check, Passed: true, Detail: leftOver(report, len(results))})
	}
	return results, nil
}

// leftOver says what a passed check has let through, since a verdict of faults beside a pass reads as a contradiction.
func leftOver(report findings.Report, accepted int) string {
	bySeverity := map[string]int{}
	for _, f := range report.Findings {
		bySeverity[f.Severity]++
	}
	var counts []string
	for _, severity := range []string{findings.High, findings.Medium, findings.Low} {
		if n := bySeverity[severity]; n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", severity))
		}
	}
	if len(counts) == 0 {
		return report.Verdict.Headline
	}
	told := "the faults that remain are " + english.WordSeries(counts, "and")
	if accepted > 0 {
		told += fmt.Sprintf(", with %d accepted", accepted)
	}
	return told
}

// Gaps tell of the jobs and training sets that audits went without, whose faults no check can have seen.
func Gaps(runs []*review.Run) (warnings []string) {
	for _, set := range review.Sets(runs) {
		if audit := set[0].Audit; audit != nil {
			for _, job := range slices.Sorted(maps.Keys(audit.Skipped)) {
				warnings = append(warnings, fmt.Sprintf("%s has no run of drivel %s: %s.", audit.Location, job, audit.Skipped[job]))
			}
			if audit.Train == "" && set.Of(catalog.Shortcuts) != nil {
				warnings = append(warnings, audit.Location+" was audited without --train, so it may have missed a backdoor in the training set.")
			}
		}
	}
	return warnings
}
