package gate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/schemas"
)

// checkSets holds each audit, and each run that is in none, to the rules that go by keys.
func (r Rules) checkSets(ctx context.Context, runs, baselines []*review.Run, o *Outcome) error {
	var results []Result
	var keys []string
	for _, result := range o.Results {
		keys = append(keys, result.Key)
	}
	for _, set := range review.Sets(runs) {
		baseline := baselineOf(set, baselines)

		misses, err := r.unearned(ctx, set, baseline)
		if err != nil {
			return err
		}
		for _, miss := range misses {
			results = append(results, r.accepting(miss))
			keys = append(keys, miss.Key)
		}

		// On other rows, one model has no new faults.
		if r.monitors(set, baselines) {
			baseline = nil
		}
		byDefault := baseline != nil && len(r.Compare) == 0
		if r.FailOn == "" && !byDefault || set[0].HasSeveralModels() || set.Main().Kind.HasCases() {
			continue
		}
		report, err := set.Findings(ctx)
		if err != nil {
			return err
		}
		own, err := r.holdFindings(ctx, set, baseline, report, o)
		if err != nil {
			return err
		}
		results = append(results, own...)
		for _, f := range report.Findings {
			keys = append(keys, f.Key)
		}
	}
	o.Results = append(o.Results, results...)

	hasKeys := slices.ContainsFunc(keys, func(key string) bool { return key != "" })
	if !hasKeys && len(results) == 0 && len(baselines) == 0 && len(r.Accept) > 0 {
		progress.Notef(ctx, "--accept has no effect, since no findings are checked; give --fail-on.")
		return nil
	}
	for _, key := range r.Accept {
		if !slices.Contains(keys, key) {
			progress.Notef(ctx, "--accept %s matches no finding. Copy a key as the audit prints it, with nothing after it.", key)
		}
	}
	return nil
}

// accepting passes a miss whose key the user has accepted.
func (r Rules) accepting(miss Result) Result {
	if slices.Contains(r.Accept, miss.Key) {
		miss.Passed = true
		miss.Detail = "accepted, though " + miss.Detail
	}
	return miss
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
func (r Rules) holdFindings(ctx context.Context, set, baseline review.Set, report findings.Report, o *Outcome) (results []Result, _ error) {
	severity := cmp.Or(r.FailOn, findings.Low)
	// The run's health has been checked, by the user's own limits, and so has each of the user's cases.
	isGrave := func(f schemas.Finding) bool {
		return findings.IsAtLeast(f, severity) && !review.IsOfHealth(f) && !findings.KindOf(f).IsOfCases
	}
	miss := func(f schemas.Finding, more string) {
		if isGrave(f) {
			results = append(results, r.accepting(Result{Run: set.Location(), Check: f.Key, Key: f.Key, Detail: f.Severity + ". " + f.Headline + more, Value: f.Value}))
		}
	}
	check := "no finding is " + severity + " or worse"
	if baseline == nil {
		for _, f := range report.Findings {
			miss(f, "")
		}
	} else {
		check = fmt.Sprintf("no finding from %s up is new or clearly worse than in %s", severity, baseline.Location())
		changes, err := set.Since(ctx, baseline, r.LabelMap, r.bearable())
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			switch {
			case c.Status == findings.New, c.Status == findings.Worse:
				miss(c.Finding, ". "+c.How)
			case c.Status == findings.Untested && !c.IsGone && isGrave(c.Finding):
				o.Warnings = append(o.Warnings, fmt.Sprintf("%s has the %s fault %s, which cannot miss, since %s did not test for it.", set.Location(), c.Severity, c.Key, baseline.Location()))
			}
		}
	}
	if !slices.ContainsFunc(results, func(r Result) bool { return !r.Passed }) {
		results = append(results, Result{Run: set.Location(), Check: check, Passed: true, Detail: leftOver(report, len(results))})
	}
	return results, nil
}

// leftOver says what a passed check has let through, since a verdict of faults beside a pass reads as a contradiction.
func leftOver(report findings.Report, accepted int) string {
	isOfCases := func(f schemas.Finding) bool { return findings.IsFault(f) && findings.KindOf(f).IsOfCases }
	told, faults := findings.CountFaults(slices.DeleteFunc(slices.Clone(report.Findings), isOfCases))
	switch {
	case faults == 0 && slices.ContainsFunc(report.Findings, isOfCases):
		return "its only faults are cases of the suite, which are checked one by one"
	case faults == 0:
		return report.Verdict.Headline
	case accepted > 0:
		return fmt.Sprintf("the faults that remain are %s, with %d accepted", told, accepted)
	}
	return "the faults that remain are " + told
}

// Gaps tell of the jobs and training sets that audits went without, whose faults no check can have seen.
func Gaps(runs []*review.Run) (warnings []string) {
	for _, set := range review.Sets(runs) {
		if audit := set[0].Audit; audit != nil {
			for _, job := range slices.Sorted(maps.Keys(audit.Skipped)) {
				warnings = append(warnings, fmt.Sprintf("%s has no run of drivel %s: %s.", audit.Location, job, audit.Skipped[job]))
			}
			if audit.Train == "" && slices.ContainsFunc(set, func(r *review.Run) bool { return r.Kind.DrawsOwnRows }) {
				warnings = append(warnings, audit.Location+" was audited without --train, so it may have missed a backdoor in the training set.")
			}
		}
	}
	return warnings
}
