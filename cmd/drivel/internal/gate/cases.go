package gate

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/say"
)

// mostListed bounds the cases that one result names.
const mostListed = 100

// A caseID is the same for one case in two runs.
type caseID struct {
	hash  uint64
	label string
}

// A heldTest is the cases of one test, as the gate sees them.
type heldTest struct {
	name, key string
	// Of its cases, missed fail the gate. known and old fail too, but are marked so, or failed in the baseline.
	cases, missed, known, old, mended int64
	misses, mends                     []string
}

// holdCases gives a result for each test of a run whose kind HasCases. The baseline may be nil.
func (r Rules) holdCases(ctx context.Context, run *review.Run, earlier review.Set, o *Outcome) error {
	baseline := earlier.Of(run.Kind)
	before, err := r.casesOf(ctx, baseline, run)
	if err != nil {
		return err
	}
	var tests []*heldTest
	byName := map[string]*heldTest{}
	isKept := map[caseID]bool{}
	err = run.Verdicts(ctx, func(v *catalog.Verdict) {
		if byName[v.Test] == nil {
			t := &heldTest{name: strings.Clone(v.Test), key: v.Key}
			byName[t.name] = t
			tests = append(tests, t)
		}
		id := caseID{v.Case, strings.Clone(v.Label)}
		was, wasRun := before[id]
		if wasRun {
			isKept[id] = true
		}
		byName[v.Test].add(v, was)
	})
	if err != nil {
		return err
	}
	for _, t := range tests {
		result := t.result(run, baseline)
		if !result.Passed {
			result = r.accepting(result)
		}
		o.Results = append(o.Results, result)
		if t.mended > 0 {
			o.Warnings = append(o.Warnings, fmt.Sprintf("The test %s now passes %s, whose marks can come off: %s.", say.Quote(t.name), say.Count(t.mended, "known failure"), t.someMends()))
		}
	}
	if statuses := run.Statuses(); statuses != "" {
		o.Warnings = append(o.Warnings, fmt.Sprintf("Of the rows of %s: %s.", run.Location, statuses))
	}
	if gone := len(before) - len(isKept); gone > 0 {
		o.Warnings = append(o.Warnings, fmt.Sprintf("%s lacks %s of %s.", run.Location, say.Count(gone, "case"), baseline.Location))
	}
	return nil
}

// A pastCase is how a case fared in the baseline. One that it lacked, or that got no answer, has neither mark.
type pastCase struct {
	hasFailed bool
	// wasMended says that it passed although it was marked as known, so that the mark excuses it no longer.
	wasMended bool
}

// casesOf goes by the run's names for the labels.
func (r Rules) casesOf(ctx context.Context, baseline, run *review.Run) (map[caseID]pastCase, error) {
	if baseline == nil {
		return nil, nil
	}
	names, err := run.MatchLabels(baseline, r.LabelMap)
	if err != nil {
		return nil, err
	}
	past := map[caseID]pastCase{}
	return past, baseline.Verdicts(ctx, func(v *catalog.Verdict) {
		id := caseID{v.Case, cmp.Or(names[v.Label], strings.Clone(v.Label))}
		past[id] = pastCase{hasFailed: !v.HasPassed && v.IsAnswered, wasMended: v.HasPassed && v.IsKnown}
	})
}

func (t *heldTest) add(v *catalog.Verdict, was pastCase) {
	list := func(told *[]string) {
		if len(*told) < mostListed {
			*told = append(*told, v.Told)
		}
	}
	t.cases++
	switch {
	case v.HasPassed && v.IsKnown:
		t.mended++
		list(&t.mends)
	case v.HasPassed:
	case v.IsKnown && !was.wasMended:
		t.known++
	case was.hasFailed:
		t.old++
	default:
		t.missed++
		list(&t.misses)
	}
}

func (t *heldTest) someMends() string {
	const most = 5
	if t.mended <= most {
		return strings.Join(t.mends, "; ")
	}
	return fmt.Sprintf("%s; and %s more", strings.Join(t.mends[:most], "; "), humanize.Comma(t.mended-most))
}

func (t *heldTest) result(run, baseline *review.Run) Result {
	failed := t.missed + t.known + t.old
	detail := fmt.Sprintf("%s of %s failed", humanize.Comma(failed), say.Count(t.cases, "case"))
	var kinds []string
	if t.known > 0 {
		kinds = append(kinds, humanize.Comma(t.known)+" known")
	}
	if t.old > 0 {
		kinds = append(kinds, humanize.Comma(t.old)+" as in the baseline")
	}
	if t.missed > 0 && baseline != nil {
		kinds = append(kinds, humanize.Comma(t.missed)+" new")
	}
	if kinds != nil {
		detail += ": " + say.Series(kinds, len(kinds))
	}
	return Result{
		Run: run.Location, Check: t.name, Key: t.key, Passed: t.missed == 0, Detail: detail,
		Value: new(float64(failed) / float64(t.cases)), Cases: t.misses, MoreCases: t.missed - int64(len(t.misses)),
	}
}
