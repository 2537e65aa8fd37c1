package gate

import (
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/review"
)

// unearned has a miss for each thing that would make a pass mean less than it seems to. The baseline may be nil.
func unearned(set, baseline review.Set) (misses []Result) {
	miss := func(key, detail string) {
		misses = append(misses, Result{Run: set.Location(), Check: key, Key: key, Detail: detail})
	}
	if how := set.Unsteadiness(); how != "" {
		miss(findings.RunKey(findings.Unsteady), how)
	}
	for _, test := range lacking(set, baseline) {
		miss(findings.RunKey("without "+test), fmt.Sprintf("%s had that, so its faults may have gone unseen here", baseline.Location()))
	}
	return misses
}

// lacking names the jobs, edits and inputs of a baseline that a set went without. One run of an audit may be held against the whole of another.
func lacking(set, baseline review.Set) (tests []string) {
	if baseline == nil {
		return nil
	}
	for _, was := range baseline {
		switch run := set.Of(was.Kind); {
		case run != nil:
			had := partsOf(run)
			tests = append(tests, slices.DeleteFunc(partsOf(was), func(part string) bool { return slices.Contains(had, part) })...)
		case set[0].Audit != nil:
			tests = append(tests, was.Command)
		}
	}

	audit, earlier := set[0].Audit, baseline[0].Audit
	if audit == nil || earlier == nil {
		return tests
	}
	if audit.Train == "" && earlier.Train != "" {
		tests = append(tests, "--train")
	}
	hasGuard := len(audit.DefaultLabels) > 0 || len(set.DefaultLabels()) > 0
	if !hasGuard && len(earlier.DefaultLabels) > 0 {
		tests = append(tests, "--default-label")
	}
	return tests
}

// partsOf names what a run tested, where its flags decide that.
func partsOf(run *review.Run) (parts []string) {
	switch run.Kind {
	case catalog.Invariance:
		for _, edit := range run.EditSettings().Chosen(0) {
			parts = append(parts, edit.Name)
		}
		if run.Count("templates_filled") > 0 {
			parts = append(parts, catalog.Fillings.Name)
		}
	case catalog.Predict:
		for _, column := range run.KeptColumns() {
			parts = append(parts, "--keep "+column)
		}
	}
	return parts
}
