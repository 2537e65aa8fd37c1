package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/review"
)

// unearned has a miss for each thing that would make a pass mean less than it seems to. The baseline may be nil.
func (r Rules) unearned(ctx context.Context, set, baseline review.Set) (misses []Result, _ error) {
	miss := func(subject, detail string) {
		key := findings.Doubt.Key(subject, "")
		misses = append(misses, Result{Run: set.Location(), Check: key, Key: key, Detail: detail})
	}
	if how := set.Unsteadiness(); how != "" {
		miss(review.Unsteady, how)
	}
	if baseline == nil {
		return misses, nil
	}
	tests, err := r.lacking(ctx, set, baseline)
	for _, test := range tests {
		miss("without "+test, fmt.Sprintf("%s had that, so its faults may have gone unseen here", baseline.Location()))
	}
	return misses, err
}

// lacking names the jobs, edits and inputs of a baseline that a set went without. One run of an audit may be held against the whole of another.
func (r Rules) lacking(ctx context.Context, set, baseline review.Set) (tests []string, _ error) {
	audit, earlier := set[0].Audit, baseline[0].Audit
	for _, was := range baseline {
		if set.Of(was.Kind) == nil && audit != nil {
			tests = append(tests, was.Command)
		}
	}
	shared := slices.DeleteFunc(slices.Clone(baseline), func(was *review.Run) bool { return set.Of(was.Kind) == nil })
	was, err := shared.Sheet(ctx)
	if err != nil {
		return nil, err
	}
	now, err := set.Sheet(ctx)
	if err != nil {
		return nil, err
	}
	if audit == nil {
		now.Cover(catalog.WithTraining) // it has no such flag
	}
	tests = append(tests, now.Lacks(was.Covered())...)

	if audit != nil && earlier != nil && len(earlier.DefaultLabels) > 0 && len(audit.DefaultLabels)+len(r.DefaultLabels) == 0 {
		tests = append(tests, "--default-label")
	}
	return tests, nil
}
